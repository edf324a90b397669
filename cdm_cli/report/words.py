"""Numbers and lists as a reader wants them."""

from collections.abc import Sequence

DASH = "–"


def counted(count: float, noun: str) -> str:
    return f"{marks(count)} {noun}{'' if count == 1 else 's'}"


def item_name(name: str) -> str:
    """A bare number would be lost among the figures around it."""
    return f"Item {name}" if name.isdigit() else name


def marks(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def percent(share: float | None) -> str:
    return DASH if share is None or share != share else f"{share:.0%}"


def chance(probability: float) -> str:
    """Never 100%: no model is that sure."""
    return percent(min(probability, 0.99))


def number(value: float | None, digits: int = 2) -> str:
    return DASH if value is None or value != value else f"{value:z,.{digits}f}".replace("-", "−")


def some(names: Sequence[str], most: int) -> str:
    """Semicolons part names that have commas of their own."""
    shown = ("; " if any("," in name for name in names) else ", ").join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
