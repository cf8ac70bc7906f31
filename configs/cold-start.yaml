# region against single labels, from one labelled row a class. docs/region.md describes the
# strategy and its simulated experts. `noise` is the error that region assumes in an answer.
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
  - {use: agq, queries: 30}
  - {use: region, queries: 30, noise: 0}
  - {use: region, label: region-rough, queries: 30, oracle: {rough: true}}
  # The expert above knows the very rows in a region. These two know less.
  - {use: region, label: region-model, queries: 30, noise: 0, oracle: {labels: model}}
  - {use: region, label: region-large, queries: 30, noise: 0, min_rows: 30}
  - region-us
  - region-rows
  # The strongest two of scikit-activeml's that we tried, both with logistic regression.
  - {use: activeml, label: activeml-herding, query: MaxHerding, metric_dict: {gamma: 1}}
  - {use: activeml, label: activeml-us, query: UncertaintySampling, candidates: 2000}
---
# region against Pool from the initial shares of Du and Ling (2009), prepared as in uci.yaml.
name: warm-start
repeats: 20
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
  - {use: region, noise: 0}
