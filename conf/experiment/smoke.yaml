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
    fuzzycdf_pooled: [0.4178, 0.4229, 0.4228]
    fuzzycdf: [0.4196, 0.4211, 0.4232]
    aenmcf: [0.4311, 0.436, 0.438]
    dina: [0.435, 0.4311, 0.4308]
    irt: [0.4292, 0.4393, 0.4373]
    pmf: [0.431, 0.4402, 0.4303]
    nmf: [0.4332, 0.4382, 0.4339]
    item_mean: [0.4593, 0.4614, 0.4619]
