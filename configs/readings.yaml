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
