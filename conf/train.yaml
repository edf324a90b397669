defaults:
  - _self_
  - model: fuzzycdf_pooled
  - data: demo
  - launch
  - experiment: null

train_ratio: null  # share of each examinee's answers to fit on; unset: 0.8, but 1.0 for one run on --scores
test: null         # a table of cells to hold out in place of a random split (--test)
seed: 0            # fixes the split and the fit
workers: null      # threads; unset: the cores available. Results do not depend on it
report: null       # write report.html; unset: true, but false in a sweep
check_fit: true    # compare the exam with copies simulated from the fitted model (SRMSR, item fit)
