"""Tables as Markdown and as LaTeX. Whatever a name holds, it stays text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

# An underscore inside a word is plain text already.
_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|^[-+](?= )|(?<=www)\.|:(?=//)")
_HTML_SIGNS = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*`"}  # the `\\` that ends a row would take [ or * as its own
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$", "†": r"$\dagger$"}
)


class Bold(str):
    pass


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def lines(self, text: Callable[[str], str], bold: str, between: str) -> list[str]:
        """The header and then each row, escaped by `text`."""
        return [
            between.join(bold % text(cell) if isinstance(cell, Bold) else text(cell) for cell in row)
            for row in (self.header, *self.rows)
        ]


def markdown_text(text: str) -> str:
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", " ".join(text.split())).translate(_HTML_SIGNS)


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX_SIGNS)


def as_markdown(paragraphs: Sequence[str], tables: Sequence[Table], pictures: Sequence[Path]) -> str:
    blocks = ["# Benchmark", *map(markdown_text, paragraphs)]
    for table in tables:
        header, *rows = table.lines(markdown_text, "**%s**", " | ")
        rule = " | ".join(["---"] * len(table.header))
        grid = "\n".join(f"| {line} |" for line in (header, rule, *rows))
        blocks += [f"## {markdown_text(table.title)}", markdown_text(table.note), grid]
    for picture in map(Path.as_posix, pictures):
        blocks += [f"## {markdown_text(picture)}", f"![{markdown_text(picture)}]({quote(picture)})"]
    return "\n\n".join(blocks) + "\n"


def as_latex(tables: Sequence[Table]) -> str:
    """Floats to \\input into a document. They need no package."""
    lines = []
    for table in tables:
        header, *rows = (rf"{line} \\" for line in table.lines(latex_text, r"\textbf{%s}", " & "))
        lines += [
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{latex_text(f'{table.title}. {table.note}')}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    return "\n".join(lines)
