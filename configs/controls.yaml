# The splits of uci.yaml, with controls for two things that are not generalization:
#   -model  single rows labelled by the oracle's model, which has no label noise;
#   -leaky  that model trained on all rows, test rows included, as in the papers.
name: controls-2009
extends: uci:uci-2009
strategies:
  - pool
  - {use: pool, label: pool-model, oracle: {labels: model}}
  - {use: pool, label: pool-model-leaky, oracle: {labels: model, trained_on: all}}
  - agq
  - {use: agq, label: agq-leaky, oracle: {trained_on: all}}
---
# Three more take AL-GQA apart:
#   -no-entropy  without the entropy of the unlabelled rows;
#   -random      no search, but a random row with as many don't-cares as the search finds;
#   -rows        a random row with none.
name: controls-2010
extends: uci:uci-2010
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
  - {use: al-gqa-u, label: al-gqa-u-no-entropy, alpha3: 0}
  - {use: al-gqa-u, label: al-gqa-u-random, random_dont_cares: 4}
  - {use: al-gqa-u, label: al-gqa-u-rows, random_dont_cares: 0}
  - al-gqa-n
  - {use: al-gqa-n, label: al-gqa-n-leaky, oracle: {trained_on: all}}
  - {use: al-gqa-n, label: al-gqa-n-no-entropy, alpha3: 0}
  - {use: al-gqa-n, label: al-gqa-n-random, random_dont_cares: 4}
  - {use: al-gqa-n, label: al-gqa-n-rows, random_dont_cares: 0}
  - al-gqa-bayes
  - {use: al-gqa-bayes, label: al-gqa-bayes-leaky, oracle: {trained_on: all}}
