name: pmf
rank: 5  # the number of latent factors
offsets: true  # an intercept, and an offset per item and per examinee; false is the plain product
penalty: null  # on the squared factors; unset: whichever best predicts the answers set aside
offset_penalty: 5.0  # on the squared offsets; it weighs as much as this many answers
iterations: null  # passes over both sides; unset: as many as best predict the answers set aside
max_iterations: 200  # the most passes tried when `iterations` is unset
validation_ratio: 0.15  # the share of training answers set aside for those choices; the final fit uses them all
