"""Wording that the reader's notes and refusals share."""

from collections.abc import Iterable, Sequence
from itertools import islice

from cdm_cli.errors import InputError

SHOWN = 8  # how many faults or names a message spells out


def quoted(text: str) -> str:
    """The user's text on one short line, with nothing that a terminal would act on."""
    text = "".join(character if character.isprintable() else " " for character in text[:61])
    return f"'{text[:57]}...'" if len(text) > 60 else f"'{text}'"


def listed(names: Sequence[object], shown: int = SHOWN) -> str:
    """'a', 'b' and 3 more; numbers are left unquoted."""
    parts = [quoted(name) if isinstance(name, str) else str(name) for name in names[:shown]]
    if len(names) > shown:
        parts.append(f"{len(names) - shown:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def refusal(problem: str, faults: Iterable[str], count: int, remedy: str) -> InputError:
    """The problem, the first few of `count` faults, and the remedy. Pass `faults` lazily."""
    lines = list(islice(faults, SHOWN))
    if count > len(lines):
        lines.append(f"and {count - len(lines):,} more")
    return InputError("\n".join([f"{problem}:", *(f"  {line}" for line in lines), remedy]))
