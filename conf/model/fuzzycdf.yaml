name: fuzzycdf
chains: 4
iterations: null  # sweeps per chain, burn-in included; null goes on until converged, up to a cap
burn_in: null  # null is half of `iterations`, or without it at least 500
prediction: posterior_mean  # or plug_in: Eq. 1 and 16 at the parameters' means, as in the paper
priors:  # Eq. 7, with the values of the paper's section 6.1
  ability: {mean: 0.0, sd: 1.0}  # theta
  log_discrimination: {mean: 0.0, sd: 1.0}  # log a
  difficulty: {mean: 0.0, sd: 1.0}  # b
  slip: {v: 1.0, w: 2.0, min: 0.0, max: 0.6}  # Beta(v, w), stretched over min..max
  guess: {v: 1.0, w: 2.0, min: 0.0, max: 0.6}
  precision: {shape: 4.0, scale: 6.0}  # Gamma, on 1 / sigma squared
