"""The template engine, and what a card's template needs besides the card."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from cdm_cli.report import words
from cdm_cli.report.results import Results
from cdm_cli.report.verdicts import LABELS

RADAR_SKILLS = range(3, 9)
_LOADER = PackageLoader("cdm_cli.report")


@cache
def template(name: str) -> Template:
    engine = Environment(
        loader=_LOADER, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    filters = (words.counted, words.item_name, words.marks, words.number, words.percent)
    engine.filters |= {each.__name__: each for each in filters}
    engine.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "ensure_ascii": False,
        "allow_nan": False,
    }
    return engine.get_template(name)


def script(*names: str) -> tuple[Markup, str]:
    """Our scripts as one, and the hash by which the page allows it and no other."""
    source = "\n".join(_LOADER.get_source(Environment(), name)[0] for name in names)
    return Markup(source), f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"


def card_frame(results: Results) -> dict[str, Any]:
    """What is the same on everybody's card. It holds nothing about any one examinee."""
    skills, average = results.diagnosed, results.class_average
    angles = 2 * np.pi * np.arange(len(skills)) / max(1, len(skills))
    spokes = np.column_stack([np.sin(angles), -np.cos(angles)]).round(3).tolist()
    return {
        "skills": [results.exam.skills[skill] for skill in skills],
        "average": None if average is None else [round(100 * each) for each in average[skills]],
        "average_name": "Earlier class's average" if results.new_examinees else "Class average",
        "spokes": spokes if len(skills) in RADAR_SKILLS else [],
        "labels": list(LABELS.values()),
        "meaning": results.estimate_meaning.rstrip("."),
        "has_intervals": results.has_intervals,
        "has_profiles": results.has_profiles,
        "has_chances": results.has_chances,
        "unreliable": bool(results.unreliable[skills].any()),
        "converged": bool(results.converged),
    }
