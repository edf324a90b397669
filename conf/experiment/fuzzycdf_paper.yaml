# @package _global_
# Section 6 of Liu et al., "Fuzzy Cognitive Diagnosis for Modelling Examinee Performance".
models: [fuzzycdf_paper, fuzzycdf_pooled, irt, dina, pmf, nmf, item_mean]
datasets: [frcsub, math1, math2]
train_ratios: [0.2, 0.4, 0.6, 0.8]
seeds: [0, 1, 2]

variants:
  # As in the paper. Burn-in is half of `iterations`, so 2,500 sweeps.
  fuzzycdf_paper: {model: fuzzycdf, chains: 5, iterations: 5000, prediction: plug_in}
  irt_paper: {model: irt, partial_credit: wrong}
  dina_paper: {model: dina, partial_credit: wrong}
  pmf_5d: {model: pmf, rank: 5, offsets: false}
  pmf_10d: {model: pmf, rank: 10, offsets: false}
  nmf_5d: {model: nmf, rank: 5, offsets: false}
  nmf_10d: {model: nmf, rank: 10, offsets: false}
  # At their best, which is with cdm's defaults.
  fuzzycdf_best: {model: fuzzycdf}  # run only where `models` names it, or fuzzycdf
  # Predictions settle long before the skills' spreads converge.
  pooled_best: {model: fuzzycdf_pooled, iterations: 500, burn_in: 150}
  irt_best: {model: irt}
  dina_best: {model: dina}
  pmf_best: {model: pmf}
  nmf_best: {model: nmf}

metrics: [rmse, mae]
reference: fuzzycdf_paper
slip_detectors: [fuzzycdf_paper, dina_paper, pooled_best]  # Fig. 15, 16 and 18

figures:
  fig12_rhat: {kind: curves, curves: [rhat_variance, rhat_max], variants: [fuzzycdf_paper]}
  fig13_paper:
    kind: by_ratio
    variants: [fuzzycdf_paper, irt_paper, dina_paper, pmf_5d, pmf_10d, nmf_5d, nmf_10d]
  fig13_best: &best
    kind: by_ratio
    variants: [fuzzycdf_paper, irt_best, dina_best, pmf_best, nmf_best, fuzzycdf_best, pooled_best, item_mean]
  fig14_paper: {kind: by_item, variants: [fuzzycdf_paper, irt_paper, dina_paper, pmf_5d, nmf_5d]}
  fig14_best: {<<: *best, kind: by_item}
