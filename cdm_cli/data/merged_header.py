"""Headers of two rows with merged cells: Name and Part A above, and the items' names below Part A."""

import numpy as np
import pandas as pd

from cdm_cli.data import words
from cdm_cli.data.names import counts_up
from cdm_cli.data.q_matrix import QMatrix
from cdm_cli.data.table import TOP_ROWS, Table


def join_header_rows(table: Table, row_headings: frozenset[str], q_matrix: QMatrix | None = None) -> Table:
    """The table with a header of one row. One of `row_headings` stands above the names of the rows."""
    for row in range(min(TOP_ROWS, table.n_rows - 2)):
        above, below = table.row(row), table.row(row + 1)
        if naming := [column for column, text in enumerate(above) if words.fold(text) in row_headings]:
            break
    else:
        return table
    lower = {c for c, text in enumerate(below) if text and not (above[c] and words.names_a_detail(above[c]))}
    # A merged cell leaves its text in its first column, and nothing in the others.
    if any(below[c] for c in naming) or all(above[c] for c in lower) or not any(above[c] for c in lower):
        return table
    groups = pd.Series(above).replace("", None).ffill().fillna("").tolist()
    plain = [below[c] if c in lower else text for c, text in enumerate(above)]
    grouped = [f"{groups[c]} {below[c]}" if c in lower else text for c, text in enumerate(above)]
    names = [below[c] for c in sorted(lower)]
    if q_matrix and q_matrix.named:
        best = max(
            above, plain, grouped, key=lambda cells: sum(q_matrix.index.find(t)[0] >= 0 for t in cells)
        )
    elif counts_up(names) or not table.has_numbers([row + 1], sorted(lower)).all():
        best = plain if len(set(names)) == len(names) else grouped  # a and b, under each of Q1 and Q2
    else:
        best = above
    if best is above:
        return table
    return table.with_cells(row + 1, best).with_rows(np.delete(np.arange(table.n_rows), row))
