name: dina
partial_credit: expected  # only full marks count as right; expected: predict marks too; wrong: partial marks are 0
penalty: 1.0              # strength of the priors, which fade as answers grow; 0 is plain maximum likelihood
max_patterns: 2048        # with more ideal patterns than this, a higher-order prior replaces free class weights
tolerance: 1.0e-8         # stop when four steps together gain less log-likelihood than this per answer
max_steps: 2000
