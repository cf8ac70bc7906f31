# Every strategy, learner and simulated expert, on small sets. `python -m tests.pinned.pins` pins them.
repeats: 1
queries: 6
datasets:
  - {path: two-classes.csv, initial: 12}
  - {name: breast-cancer, initial: 30, missing: impute}
strategies:
  - random
  - pool
  - agq
  - agq-opt
  - al-us
  - al-gqn
  - al-gqa-u
  - al-gqa-n
  - al-gqa-bayes
  - al-bayes-rows
  - region
  - region-us
  - region-rows
  - activeml
  - {use: pool, label: pool-threshold, threshold: 0.3, oracle: {labels: model}}
  - {use: agq, label: agq-scikit, learner: sklearn.naive_bayes.GaussianNB, oracle: {trained_on: all}}
  - {use: region, label: region-rough, oracle: {rough: true, labels: model}}
  - {use: agq, label: agq-bins, bins: 5, examples: 3, fill: neighbours}
  - {use: al-us, label: al-us-ridge, ridge: 0.1}
  - {use: al-gqa-u, label: al-gqa-random, random_dont_cares: 2, ridge: 0.1}
---
name: cold
repeats: 1
queries: 6
datasets:
  - {path: three-classes.csv, initial: 0}
strategies: [pool, agq, al-gqn, region, region-us, region-rows]
