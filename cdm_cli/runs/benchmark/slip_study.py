"""Comparing slip detectors: internal validity on the real exams, and accuracy on simulated slips."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from cdm_cli.evaluation.slip_metrics import detection_at_k
from cdm_cli.exam import Exam, Floats, Mask
from cdm_cli.models import model_class
from cdm_cli.models.contract import DetectsSlips, Model, Runtime, Simulates
from cdm_cli.report.slip_figures import draw_slip_figures
from cdm_cli.runs.benchmark.folder import set_aside
from cdm_cli.runs.benchmark.plan import Variant
from cdm_cli.runs.benchmark.results import Results
from cdm_cli.runs.execution import run_work
from cdm_cli.runs.folder import read_record, recorded, write_json
from cdm_cli.runs.saved import open_run
from cdm_cli.runs.simulate import SimulateSettings, make_exam
from cdm_cli.runs.slips import random_slips, slip_metrics

# The paper's teachers labelled the 5 subjective items, of 20, on 100 answer sheets.
ITEMS, SKILLS, SUBJECTIVE_SHARE, SHEETS = 20, 5, 0.25, 100
CURVES = ("precision", "recall", "f")
logger = logging.getLogger(__name__)

Metrics = dict[str, dict[str, Any]]  # by detector
Fitted = tuple[Exam, dict[str, Model], Mask | None]  # the models by variant, and the true slips if known


@dataclass
class SlipStudy:
    real: dict[str, Metrics] = field(default_factory=dict)  # by data set
    simulated: dict[str, Metrics] = field(default_factory=dict)  # by the model that made the exam
    figures: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @property
    def validity(self) -> pd.DataFrame:
        rows = [
            (data, detector, each["ac_slip"], each["ac_guess"])
            for data, metrics in self.real.items()
            for detector, each in metrics.items()
        ]
        return pd.DataFrame(rows, columns=["data", "detector", "ac_slip", "ac_guess"])

    @property
    def detection(self) -> pd.DataFrame:
        rows = [
            (simulator, detector, each["n_labels"], each["n_slips"], *point)
            for simulator, metrics in self.simulated.items()
            for detector, each in metrics.items()
            for point in zip(*(each.get(key, ()) for key in ("k", *CURVES)), strict=True)
        ]
        return pd.DataFrame(rows, columns=["simulated_from", "detector", "n_labels", "n_slips", "k", *CURVES])


def study_slips(results: Results) -> SlipStudy:
    """Real exams use the first seed's fits. Each detector's model also makes an exam, as that favours it."""
    detectors = [each for each in results.plan.variants if each.name in results.plan.settings.slip_detectors]
    names, study = [each.name for each in detectors], SlipStudy()

    def add(kind: str, name: str, inputs: list[Any], fitted: Callable[[Runtime], Fitted]) -> None:
        part = results.folder / "slips" / kind / name
        try:
            if not _is_done(part, inputs):
                set_aside(results.folder, part)
                logger.info("Comparing slip detectors: %s, %s", kind, name)
                _compare(part, inputs, fitted, results)
            getattr(study, kind)[name] = json.loads(
                open_run(part, ("slip-study",)).file("metrics.json").read_bytes()
            )
            study.figures += sorted(part.glob("*.png"))
        except Exception as error:  # like a job, it costs the other parts nothing
            study.failures.append(f"The comparison of slip detectors ({kind}, {name}) failed: {error!r}")

    for data, jobs in results.top[results.top["variant"].isin(names)].groupby("data", sort=False):
        first = jobs.drop_duplicates("variant")
        add("real", str(data), first["job"].tolist(), partial(_from_jobs, results, first))
    for model in dict.fromkeys(each.model["name"] for each in detectors):
        if isinstance(model_class(model), Simulates):
            add("simulated", model, names, partial(_from_simulation, results, model, detectors))
    return study


def _is_done(part: Path, inputs: list[Any]) -> bool:
    record = read_record(part) or {}
    return (record.get("status"), record.get("inputs")) == ("done", inputs)


def _from_jobs(results: Results, jobs: pd.DataFrame, runtime: Runtime) -> Fitted:
    runs = {job.variant: results.run(job.job) for job in jobs.itertuples()}
    return next(iter(runs.values())).exam, {name: run.model for name, run in runs.items()}, None


def _from_simulation(results: Results, simulator: str, detectors: list[Variant], runtime: Runtime) -> Fitted:
    plan, seed = results.plan, results.plan.settings.seeds[0]
    examinees = plan.settings.simulated_examinees
    exam, truth = make_exam(
        SimulateSettings(simulator, examinees, ITEMS, SKILLS, SUBJECTIVE_SHARE, 0.0, seed)
    )
    settings = {job.variant.name: job.settings for job in plan.jobs}
    models = {}
    for variant in detectors:
        own, rng = settings[variant.name], np.random.default_rng([seed, 1])
        models[variant.name], _ = model_class(own.model_name).fit(exam, own.model_settings(), rng, runtime)
    return exam, models, truth.slipped


def _compare(part: Path, inputs: list[Any], fitted: Callable[[Runtime], Fitted], results: Results) -> None:
    def work(runtime: Runtime) -> list[str]:
        exam, models, slipped = fitted(runtime)
        found = {
            f"{name} ({method})": model.slips(exam, method, runtime)
            for name, model in cast(dict[str, DetectsSlips], models).items()
            for method in model.slip_methods
        }
        found["random"] = random_slips(exam, np.random.default_rng([results.plan.settings.seeds[0], 2]))
        metrics = {name: slip_metrics(exam, slips) for name, slips in found.items()}
        if slipped is not None:
            for name, slips in found.items():
                metrics[name] |= detection_by_sheets(exam, slips.p_slip, slipped)
        write_json(part / "metrics.json", metrics)
        draw_slip_figures(part, exam, found, metrics)
        return list(models)

    with recorded(part, "slip-study") as (_, record):
        record |= {"inputs": inputs, "model": run_work(work, results.plan.settings.workers)}


def detection_by_sheets(exam: Exam, p_slip: Floats, slipped: Mask) -> dict[str, Any]:
    """The paper's measure on the subjective answers of 100 examinees, averaged over each such group."""
    groups = range(max(1, exam.n_examinees // SHEETS))
    samples = [exam.subjective[exam.item] & (exam.examinee // SHEETS == group) for group in groups]
    counts = {
        "n_labels": int(samples[0].sum()),
        "n_slips": np.mean([slipped[each].sum() for each in samples]),
    }
    curves = [detection_at_k(p_slip[each], slipped[each]) for each in samples if slipped[each].any()]
    if not curves:
        return counts
    means = {name: np.mean([each[name] for each in curves], axis=0).tolist() for name in CURVES}
    return {**counts, "k": curves[0]["k"], **means}
