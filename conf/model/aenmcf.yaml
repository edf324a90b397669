name: aenmcf
rank: 3  # T, the number of latent factors
gamma: 2.0  # the penalty on the item-skill links B
easiness_penalty: 2.0  # draws thinly answered items towards the others; 0 is the paper's objective
step: lipschitz  # or armijo
iterations: null  # passes over the five blocks; unset: as many as best predict the answers set aside
max_iterations: 500  # the most passes tried when `iterations` is unset
validation_ratio: 0.15  # the share of training answers set aside for that choice; the final fit uses them all
