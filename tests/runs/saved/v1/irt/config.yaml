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
  name: irt
  kind: 2pl
  partial_credit: graded
  penalty: 1.0
  nodes: null
  tolerance: 1.0e-08
  max_steps: 1000
train_ratio: 0.8
test: null
report: false
check_fit: true
