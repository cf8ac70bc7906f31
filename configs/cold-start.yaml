# region against single labels on other learners too, from one labelled row a class.
# docs/region.md describes the strategy and its simulated experts.
name: cold-start
repeats: 10
initial: 2
queries: 50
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
  - {use: region, queries: 25}
  # The expert above knows the very rows in a group. This one knows less.
  - {use: region, label: region-model, queries: 25, oracle: {labels: model}}
  - region-us
  - region-rows
  # The strongest of scikit-activeml's that we tried, with logistic regression.
  - {use: activeml, label: activeml-herding, query: MaxHerding, metric_dict: {gamma: 1}}
---
# region against Pool from the initial shares of Du and Ling (2009), prepared as in uci.yaml.
name: warm-start
repeats: 10
queries: 50
missing: impute
datasets:
  - {name: breast-cancer, initial: 1/5, missing: drop}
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
  - {name: tic-tac-toe, initial: 1/10}
  - {name: vote, initial: 1/20}
strategies:
  - pool
  - region
