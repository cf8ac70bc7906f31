# Both papers' experiments, but with oracles that never see a test row (controls.yaml has the
# papers' own). The papers report no missing values yet keep every row, so these impute.

# Du and Ling (2009), "Active Learning with Generalized Queries", section IV-B.
name: uci-2009
repeats: 20
queries: 50
missing: impute
datasets:
  - {name: breast-cancer, initial: 1/5, missing: drop}  # The paper has the 277 complete rows.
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
  - {name: tic-tac-toe, initial: 1/10, queries: 120}
  - {name: vote, initial: 1/20}
strategies: [pool, agq, agq-opt]
---
# Du and Ling (2010), "Asking Generalized Queries to Ambiguous Oracle", section 4.
name: uci-2010
repeats: 10
queries: 50
missing: impute
datasets:
  - {name: breast-w, initial: 1/20}
  - {name: diabetes, initial: 1/10}
  - {name: heart-statlog, initial: 1/10}
  - {name: hepatitis, initial: 1/5}
  - {name: ionosphere, initial: 1/20}
  - {name: sonar, initial: 1/5}
  - {name: spambase, initial: 1/100}
strategies: [al-us, al-gqn, al-gqa-u, al-gqa-n, al-gqa-bayes]
