# @package _global_
# Which model suits the exam in --scores. Without a Q-matrix, the models that need one are left out.
models: [fuzzycdf_pooled, fuzzycdf, aenmcf, dina, irt, pmf, nmf, item_mean]
train_ratios: [0.8]
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]

figures:
  by_item: {kind: by_item}
