"""Checking test errors against an experiment's stored values."""

from dataclasses import asdict, dataclass, field, replace

import yaml

from cdm_cli.runs.benchmark.results import Results

MEASURED = "measured.yaml"


@dataclass(frozen=True)
class Check:
    checked: int = 0
    failures: list[str] = field(default_factory=list)


def check_tolerances(results: Results) -> Check:
    """Only a job with the data, split and model settings that a value was stored for is held to it.

    What those jobs measured is saved in the same form, ready to replace the stored values.
    """
    expected = results.plan.settings.expected
    if expected is None:
        return Check()
    measured: dict[str, dict[int, float]] = {}
    for row in results.done.itertuples():
        variant, source, settings = results.plan.jobs[row.job]
        same_split = (source.label, settings.train_ratio) == (expected.data, expected.train_ratio)
        if same_split and row.seed in expected.seeds and not (variant.overridden or source.data.scores):
            measured.setdefault(variant.name, {})[row.seed] = float(row.rmse)

    compared = [
        (name, seed, rmse, expected.rmse[name][expected.seeds.index(seed)])
        for name in expected.rmse
        for seed, rmse in measured.get(name, {}).items()
    ]
    fresh = {
        name: [round(by_seed[seed], 4) for seed in expected.seeds]
        for name, by_seed in measured.items()
        if len(by_seed) == len(expected.seeds)
    }
    if fresh:
        block = {"expected": asdict(replace(expected, rmse=fresh))}
        text = yaml.safe_dump(block, sort_keys=False, default_flow_style=None, allow_unicode=True)
        (results.folder / MEASURED).write_text(text, "utf-8")
    failures = [
        f"{name} is outside its tolerance: test RMSE {rmse:.4f} at seed {seed}, "
        f"where {stored:.4f} ± {expected.tolerance} is stored."
        for name, seed, rmse, stored in compared
        if not abs(rmse - stored) <= expected.tolerance
    ]
    return Check(len(compared), failures)
