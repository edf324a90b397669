defaults:
  - _self_
  - launch
  - experiment: smoke  # with --scores: own_exam

# The grid. A model stands for all its variants, or for itself with its defaults where it has none.
models: [fuzzycdf_pooled, fuzzycdf, aenmcf, dina, irt, pmf, nmf, item_mean]
datasets: [demo]
train_ratios: [0.8]
seeds: [0, 1, 2, 3, 4]

variants: {}  # NAME: {model: pmf, rank: 10}
model: {}     # model.KEY=VALUE goes to every model that has that key, and wins over a variant's
data: {}      # data.KEY=VALUE says how --scores is read
workers: null # threads for each job; unset: its share of the cores

metrics: [rmse, mae, acc, auc]  # those in the tables; summary.csv has them all
reference: null                 # a variant to test the others against, as well as against the best
figures:                        # FILE: {kind: ranking, by_ratio, by_item, balance or curves, variants: [...]}
  ranking: {kind: ranking}
slip_detectors: []              # the variants whose slip detection is compared
simulated_examinees: 1000       # in each exam that is made up for that comparison
expected: null                  # test RMSEs that the jobs must match; see experiment/smoke.yaml
