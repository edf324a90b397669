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
  name: dina
  partial_credit: expected
  penalty: 1.0
  max_patterns: 2048
  tolerance: 1.0e-08
  max_steps: 2000
train_ratio: 0.8
test: null
report: false
check_fit: true
