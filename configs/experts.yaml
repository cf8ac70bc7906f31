# region with exact, fair and biased simulated experts, against single labels on the same learner.
# docs/region.md describes the experts. Every strategy has its default options.
name: experts
repeats: 20
initial: 2
queries: 25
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
  # Many classes, from no labels.
  - {name: balance-scale, initial: 0}
  - {name: cmc, initial: 0}
  - {name: dermatology, initial: 0}
  - {name: glass, initial: 0}
  - {name: iris, initial: 0}
  - {name: segment, initial: 0}
  # The common class against the rare rest.
  - {name: hypothyroid, positive: negative}
  - {name: page-blocks, positive: "1"}
strategies:
  - region-us
  - region-rows
  - region
  - {use: region, label: region-fair, oracle: {jitter: 0.5}}
  - {use: region, label: region-biased, oracle: {slope: 0.6, shift: 0.8, jitter: 0.7}}
