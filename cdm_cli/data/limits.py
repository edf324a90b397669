"""The largest input that is read. Each is well above real use, and keeps a wrong file from filling memory."""

from cdm_cli.errors import require

LIMITS = {
    "bytes": 1_000_000_000,
    "bytes when unpacked": 1_000_000_000,
    "cells": 200_000_000,
    "examinees": 5_000_000,
    "items": 200_000,
    "skills": 2_000,
}


def within_limit(source: str, count: int, what: str) -> None:
    require(
        count <= LIMITS[what],
        f"{source} is too large: {count:,} {what}, and the limit is {LIMITS[what]:,}. "
        "Check that it is the right file, or split it.",
    )
