"""The error for anything that the user can put right."""


class InputError(ValueError):
    """A file or a setting is wrong. The message names the cause and the remedy; the command exits 2."""


def require(condition: object, message: str) -> None:
    """Raise InputError unless the condition holds. State what is valid (`x > 0`), so that NaN fails."""
    if not condition:
        raise InputError(message)
