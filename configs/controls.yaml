# The splits of uci.yaml, with controls for two things that are not generalization:
#   -model  single rows labelled by the oracle's model, which has no label noise;
#   -leaky  that model trained on all rows, test rows included, as in the papers.
name: controls-2009
repeats: 20
queries: 50
missing: impute
datasets:
  - {name: breast-cancer, initial: 1/5, missing: drop}  # The paper has the 277 complete rows.
  - {name: breast-w, initial: 1/10}
  - {name: colic, initial: 1/5}
  - {name: credit-a, initial: 1/20}
  - {name: credit-g, initial: 1/100}
  - {name: diabetes, initial: 1/10}
  - {name: heart-statlog, initial: 1/10}
  - {name: hepatitis, initial: 1/5}
  - {name: ionosphere, initial: 1/20}
  - {name: kr-vs-kp, initial: 1/100}
  - {name: mushroom, initial: 1/200}
  - {name: sonar, initial: 1/5}
  - {name: tic-tac-toe, initial: 1/10, queries: 120}
  - {name: vote, initial: 1/20}
strategies:
  - pool
  - {use: pool, label: pool-model, oracle: {labels: model}}
  - {use: pool, label: pool-model-leaky, oracle: {labels: model, trained_on: all}}
  - agq
  - {use: agq, label: agq-leaky, oracle: {trained_on: all}}
---
name: controls-2010
repeats: 10
queries: 50
missing: impute
datasets:
  - {name: breast-w, initial: 1/20}
  - {name: diabetes, initial: 1/10}
  - {name: heart-statlog, initial: 1/10}
  - {name: hepatitis, initial: 1/5}
  - {name: ionosphere, initial: 1/20}
  - {name: sonar, initial: 1/5}
  - {name: spambase, initial: 1/100}
strategies:
  - al-us
  - {use: al-us, label: al-us-model, oracle: {labels: model}}
  - {use: al-us, label: al-us-model-leaky, oracle: {labels: model, trained_on: all}}
  - al-bayes-rows
  - {use: al-bayes-rows, label: al-bayes-rows-model, oracle: {labels: model}}
  - al-gqn
  - {use: al-gqn, label: al-gqn-leaky, oracle: {trained_on: all}}
  - al-gqa-u
  - {use: al-gqa-u, label: al-gqa-u-leaky, oracle: {trained_on: all}}
  - al-gqa-n
  - {use: al-gqa-n, label: al-gqa-n-leaky, oracle: {trained_on: all}}
  - al-gqa-bayes
  - {use: al-gqa-bayes, label: al-gqa-bayes-leaky, oracle: {trained_on: all}}
