data:
  name: demo
  scores: /data/exam/scores.csv
  q_matrix: /data/exam/q.csv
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
model:
  name: fuzzycdf
  chains: 4
  iterations: 60
  burn_in: null
  prediction: posterior_mean
  priors:
    ability:
      mean: 0.0
      sd: 1.0
    log_discrimination:
      mean: 0.0
      sd: 1.0
    difficulty:
      mean: 0.0
      sd: 1.0
    slip:
      v: 1.0
      w: 2.0
      min: 0.0
      max: 0.6
    guess:
      v: 1.0
      w: 2.0
      min: 0.0
      max: 0.6
    precision:
      shape: 4.0
      scale: 6.0
train_ratio: 0.8
test: null
report: false
check_fit: true
