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
  name: aenmcf
  rank: 3
  gamma: 2.0
  easiness_penalty: 2.0
  step: lipschitz
  iterations: null
  max_iterations: 500
  validation_ratio: 0.15
train_ratio: 0.8
test: null
report: false
check_fit: true
