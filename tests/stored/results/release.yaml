repeats: 2
queries: 3
datasets: [{name: diabetes, initial: 6}]
strategies: [al-us, {use: region, max_conditions: 1}]
