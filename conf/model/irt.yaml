name: irt
kind: 2pl               # rasch, 2pl or 3pl
partial_credit: graded  # graded: a category per mark; wrong: anything short of full marks scores 0
penalty: 1.0            # strength of the weak priors on items; 0 is plain maximum likelihood
nodes: null             # abilities in the grid; unset: 61, and more for long exams
tolerance: 1.0e-8       # stop when four steps together gain less log-likelihood than this per answer
max_steps: 1000
