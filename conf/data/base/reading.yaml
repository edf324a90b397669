# How the user's own files are read; docs/files.md has the rules.
scores: null     # set by --scores
q_matrix: null   # set by --q-matrix
sheet: null      # the workbook's sheet, by name or by number from 1
q_sheet: null    # the same for the Q-matrix, where its sheet is not clear
encoding: null   # such as cp1251; null recognises UTF-8, UTF-16, Western Windows and Chinese
blank: missing   # missing or zero
max_score: null  # a number, or observed, for items whose maximum no file gives
scaled: null     # whether scores are already shares of their maxima; null refuses where in doubt
id_column: null  # the identifier column, by header or number; a list joins several; none numbers the rows
missing: null    # codes for no answer, such as [-9,abs]
attempts: null   # first, last or best, where an examinee answered an item twice; null refuses
