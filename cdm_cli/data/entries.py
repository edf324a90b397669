"""A table of scores once its layout is known: whose answer to which item is in which cell."""

from dataclasses import dataclass, field

from cdm_cli.data.messages import quoted
from cdm_cli.data.q_matrix import QMatrix
from cdm_cli.data.table import Position, Table
from cdm_cli.exam import Floats, Indices, Mask


@dataclass(eq=False)
class Entries:
    """One entry for each cell that is not blank, earlier attempts first. Nothing is checked or scaled yet."""

    table: Table
    layout: str  # for `cdm check`
    q_matrix: QMatrix  # its items are the exam's
    examinees: list[str]
    examinee: Indices  # [entry]
    item: Indices  # [entry]
    cell: Indices  # [entry], a position in the flattened table
    in_file: Mask  # [item]
    maxima: dict[str, Floats] = field(default_factory=dict)  # by where the file gives them; NaN for none
    notes: list[str] = field(default_factory=list)

    @property
    def codes(self) -> Indices:
        return self.table.codes.ravel()[self.cell]

    def describe(self, entry: Position) -> str:
        row, column = divmod(int(self.cell[entry]), self.table.n_columns)
        return (
            f"{self.table.where(row)}, column {self.table.letter(column)}, "
            f"examinee {quoted(self.examinees[self.examinee[entry]])}, "
            f"item {quoted(self.q_matrix.items[self.item[entry]])}: {quoted(self.table.text(row, column))}"
        )
