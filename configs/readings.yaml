# Readings of what the 2009 paper leaves open, on the splits of uci.yaml, which is the literal one.
#   -bins   numbers cut into ten equal-width bins;
#   -leaky  the oracle trained on all rows, test rows included, as the paper says;
#   -theta  ten times the paper's threshold for a don't-care.
# Two more change the method, to find what holds it back:
#   -few    at most three examples from an answer;
#   -near   don't-cares filled from the nearest rows, and not at random.
name: readings
extends: uci:uci-2009
strategies:
  - pool
  - agq
  - {use: agq, label: agq-leaky, oracle: {trained_on: all}}
  - {use: agq, label: agq-theta, theta: 1e-3}
  - {use: agq, label: agq-few, examples: 3}
  - {use: agq, label: agq-near, fill: neighbours}
  - {use: pool, label: pool-bins, bins: 10}
  - {use: agq, label: agq-bins, bins: 10}
  - {use: agq, label: agq-bins-leaky, bins: 10, oracle: {trained_on: all}}
  - {use: agq, label: agq-bins-few, bins: 10, examples: 3}
  - {use: agq, label: agq-bins-few-leaky, bins: 10, examples: 3, oracle: {trained_on: all}}
  - {use: agq, label: agq-bins-near, bins: 10, fill: neighbours}
---
# The nearest reading, and the one that does best, again on splits that had no part in finding them.
name: readings-fresh
extends: uci:uci-2009
seed: 1
bins: 10
strategies:
  - {use: pool, label: pool-bins}
  - {use: agq, label: agq-bins-leaky, oracle: {trained_on: all}}
  - {use: agq, label: agq-bins-few-leaky, examples: 3, oracle: {trained_on: all}}
---
# The synthetic tree on five times the paper's splits, with broader questions and fewer examples.
name: readings-synthetic
extends: synthetic:synthetic
repeats: 100
strategies:
  - pool
  - agq
  - {use: agq, label: agq-few, examples: 3}
  - {use: agq, label: agq-theta-1e-3, theta: 1e-3}
  - {use: agq, label: agq-theta-1e-2, theta: 1e-2}
  - agq-opt
  - {use: agq-opt, label: agq-opt-theta-1e-3, theta: 1e-3}
  - {use: agq-opt, label: agq-opt-theta-1e-2, theta: 1e-2}
---
# The 2010 paper names no regularization. Here no strategy has any, or only the baseline lacks it.
name: readings-2010
extends: uci:uci-2010
strategies:
  - al-us
  - {use: al-us, label: al-us-no-ridge, ridge: 0}
  - al-gqa-u
  - {use: al-gqa-u, label: al-gqa-u-no-ridge, ridge: 0}
  - {use: al-gqa-u, label: al-gqa-u-leaky, oracle: {trained_on: all}}
  - al-gqa-n
  - {use: al-gqa-n, label: al-gqa-n-no-ridge, ridge: 0}
  - {use: al-gqa-n, label: al-gqa-n-leaky, oracle: {trained_on: all}}
