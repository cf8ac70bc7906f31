# Ten strategies on bundled data sets, offline, in under a minute. Too few repeats to cite.
repeats: 5
queries: 25
initial: 10
missing: impute
datasets:
  - synthetic
  - vote
  - diabetes
strategies:
  # Du and Ling (2009)
  - pool
  - agq
  - agq-opt
  # Du and Ling (2010)
  - al-us
  - al-gqn
  - al-gqa-u
  - al-gqa-n
  # Not in the papers
  - random
  - al-gqa-bayes
  - region
