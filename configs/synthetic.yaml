# Du and Ling (2009), Figure 2 and Table I. The true function is the oracle.
repeats: 20
queries: 30
initial: 2%
datasets: [synthetic]
strategies: [pool, agq, agq-opt]
