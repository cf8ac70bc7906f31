# region against single labels on other learners too, from one labelled row a class.
# docs/region.md describes the strategy and its simulated experts.
name: cold-start
repeats: 20
initial: 2
queries: 100
datasets:
  - breast-cancer
  - breast-w
  - colic
  - credit-a
  - credit-g
  - diabetes
  - heart-statlog
  - hepatitis
  - ionosphere
  - kr-vs-kp
  - mushroom
  - sonar
  - spambase
  - tic-tac-toe
  - vote
strategies:
  - pool
  - random
  - {use: agq, queries: 25}
  - {use: region, queries: 25}
  # The expert above knows the very rows in a group. This one knows less.
  - {use: region, label: region-model, queries: 25, oracle: {labels: model}}
  - region-us
  - region-rows
  # From scikit-activeml, with logistic regression: one covers the table, one goes by doubt.
  - {use: activeml, label: activeml-herding, query: MaxHerding, metric_dict: {gamma: 1}}
  - {use: activeml, label: activeml-us, query: UncertaintySampling, candidates: 2000}
---
# region against Pool from the initial shares of Du and Ling (2009), prepared as in uci.yaml.
name: warm-start
extends: uci:uci-2009
strategies:
  - pool
  - region
