model:
  name: fuzzycdf_pooled
  chains: 4
  iterations: 60
  burn_in: null
  exact: false
  answers_per_item: 10000
  priors:
    skill_spread: 0.5
    discrimination:
      typical: 1.4
      doubt: 0.5
      spread: 0.35
    intercept:
      typical: 0.0
      doubt: 1.5
      spread: 1.2
    slip:
      typical: 0.03
      doubt: 0.7
      spread: 0.7
    guess:
      typical: 0.1
      doubt: 1.0
      spread: 0.8
data:
  name: demo
  scores: /data/exam/scores.csv
  q_matrix: null
  sheet: null
  q_sheet: null
  encoding: null
  blank: missing
  max_score: null
  scaled: null
  id_column: null
  missing: null
  attempts: null
seed: 0
workers: null
