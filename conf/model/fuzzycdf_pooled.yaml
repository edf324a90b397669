name: fuzzycdf_pooled
chains: 4
iterations: null # trajectories per chain, burn-in included; unset, sampling goes on until it has converged
burn_in: null # unset: half of `iterations`, or 150
exact: false # true tests every trajectory by Metropolis, which takes several times as long on a large exam
answers_per_item: 10000 # items are calibrated on a random sample of examinees that gives each this many; null uses all
priors:
  skill_spread: 0.5 # the scale of how far a skill strays from general ability, in standard deviations of ability
  # Each kind of item parameter has a mean and a spread that are learnt from the exam. `typical` is the best
  # guess at the mean, `doubt` that guess's standard deviation, and `spread` the best guess at the spread.
  discrimination: { typical: 1.4, doubt: 0.5, spread: 0.35 } # doubt and spread on the log scale
  intercept: { typical: 0.0, doubt: 1.5, spread: 1.2 } # in logits; higher is harder
  slip: { typical: 0.03, doubt: 0.7, spread: 0.7 } # doubt and spread on the scale of logit(slip / 0.4)
  guess: { typical: 0.1, doubt: 1.0, spread: 0.8 } # doubt and spread on the scale of logit(guess / 0.6)
