model: fuzzycdf_pooled  # or fuzzycdf, or dina
examinees: 200
items: 20
skills: 4
subjective: 0.25  # share of the items that give partial credit
missing: 0.0      # share of the cells left unanswered
seed: 0
