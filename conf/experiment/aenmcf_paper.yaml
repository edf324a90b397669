# @package _global_
# Yu et al., "An Autoencoder-Like Nonnegative Matrix Co-Factorization for Improved Student Cognitive Modeling".
# Of its six data sets five are public, and of its nine baselines cdm has NMF and DINA.
models: [aenmcf, fuzzycdf_pooled, dina, nmf, irt, item_mean]
datasets: [frcsub, junyi, slp_bio, slp_his, slp_eng]
train_ratios: [0.8]
seeds: [0, 1, 2, 3, 4]

variants:
  aenmcf_best: {model: aenmcf}  # stops when answers set aside from training are best predicted
  # The authors' objective, run on for the same number of passes with each rule for the step.
  aenmcf_lipschitz: {model: aenmcf, step: lipschitz, iterations: 200, easiness_penalty: 0}
  aenmcf_armijo: {model: aenmcf, step: armijo, iterations: 200, easiness_penalty: 0}
  nmf_plain: {model: nmf, offsets: false}
  nmf_best: {model: nmf}

metrics: [acc, rmse, krc]
reference: aenmcf_best

figures:
  balance:
    kind: balance
    variants: [aenmcf_best, aenmcf_lipschitz, fuzzycdf_pooled, dina, nmf_plain, nmf_best, irt, item_mean]
  lipschitz_armijo: {kind: curves, curves: [objective], variants: [aenmcf_lipschitz, aenmcf_armijo]}
