"""One examinee's page. It has no script, and is given no other examinee's name or results."""

import unicodedata
from typing import Any

from cdm_cli.report.cards import Card
from cdm_cli.report.rendering import template

MOST_LETTERS = 40  # at four bytes each, still within any file system's limit


def render_handout(card: Card, frame: dict[str, Any]) -> str:
    return template("handout.html").render(card=card, frame=frame)


def file_name(examinees: tuple[str, ...], position: int) -> str:
    """The row number keeps names apart where case or accents are ignored, and `CON` from being a device."""
    name = unicodedata.normalize("NFC", examinees[position])
    # Letters, numbers and marks: Hindi and Thai write their vowels as marks.
    words = "".join(each if unicodedata.category(each)[0] in "LNM" else " " for each in name).split()
    letters = "-".join(words)[:MOST_LETTERS]
    return f"{position + 1:0{len(str(len(examinees)))}}-{letters}".rstrip("-") + ".html"
