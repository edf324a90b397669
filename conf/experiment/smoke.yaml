# @package _global_
# Every model on the demo exam, offline. Fails when a test RMSE has moved from its stored value.
models: [fuzzycdf_pooled, fuzzycdf, aenmcf, dina, irt, pmf, nmf, item_mean]
datasets: [demo]
train_ratios: [0.8]
seeds: [0, 1, 2]

# After a deliberate change, replace this block with the measured.yaml of a new run.
expected:
  data: demo
  train_ratio: 0.8
  seeds: [0, 1, 2]
  tolerance: 0.003
  rmse:
    fuzzycdf_pooled: [0.4082, 0.4075, 0.4018]
    fuzzycdf: [0.4085, 0.4079, 0.4051]
    aenmcf: [0.4192, 0.4265, 0.4128]
    dina: [0.4255, 0.4269, 0.4172]
    irt: [0.4173, 0.4175, 0.4099]
    pmf: [0.4219, 0.4192, 0.4148]
    nmf: [0.4224, 0.419, 0.4144]
    item_mean: [0.456, 0.4559, 0.4492]
