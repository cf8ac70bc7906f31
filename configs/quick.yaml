# Every strategy on bundled data sets, offline, in under a minute. Too few repeats to cite.
repeats: 5
queries: 25
initial: 10
missing: impute
datasets:
  - synthetic
  - vote
  - diabetes
strategies:
  - pool
  - random
  - agq
  - agq-opt
  - al-us
  - al-gqn
  - al-gqa-u
  - al-gqa-n
  - al-gqa-bayes
  - region
