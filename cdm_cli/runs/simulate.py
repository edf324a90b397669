"""Making up an exam whose true skills and slips are known."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cdm_cli.data.folders import open_q_matrix
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError, require
from cdm_cli.exam import Exam, numbered
from cdm_cli.models import model_class, models_that
from cdm_cli.models.contract import Runtime, Simulates, Simulation
from cdm_cli.runs.execution import run_work
from cdm_cli.runs.folder import recorded
from cdm_cli.runs.saved import save_config
from cdm_cli.runs.tables import cell_table, skill_grid
from cdm_cli.runs.train import write_tables

LONG_FORM_FROM = 0.8  # the share of missing cells from which scores.csv has a row per answer
MOST_ANSWERS = 50_000_000


@dataclass
class SimulateSettings:
    model: str
    examinees: int
    items: int
    skills: int
    subjective: float
    missing: float
    seed: int

    def __post_init__(self) -> None:
        for key in ("examinees", "items", "skills"):
            require(getattr(self, key) >= 1, f"{key} must be at least 1, not {getattr(self, key)}.")
        require(0 <= self.subjective <= 1, f"subjective must be from 0 to 1, not {self.subjective}.")
        require(0 <= self.missing < 1, f"missing must be at least 0 and under 1, not {self.missing}.")
        require(self.seed >= 0, f"seed must be 0 or more, not {self.seed}.")
        require(
            self.examinees * max(1, self.items * (1 - self.missing)) <= MOST_ANSWERS,
            f"That is over {MOST_ANSWERS:,} answers. Lower examinees or items, or raise missing.",
        )
        simulator(self.model)


def simulator(name: str) -> Simulates:
    model = model_class(name)
    if not isinstance(model, Simulates):
        raise InputError(f"{name} cannot simulate an exam. Choose from: {', '.join(models_that(Simulates))}.")
    return model


def simulate(settings: SimulateSettings, blueprint: Exam | None, out: Path | None) -> tuple[Path, Exam]:
    """Write the exam and its truth. A `blueprint` gives the items, in place of made-up ones."""
    with recorded(out, "simulate") as (folder, record):

        def work(_: Runtime) -> Exam:
            exam, truth = make_exam(settings, blueprint)
            save_config(folder, asdict(settings))
            tables = {
                "scores": score_table(exam, long=settings.missing >= LONG_FORM_FROM),
                "q": q_table(exam),
                "true_proficiency": skill_grid(exam, {"value": truth.proficiency}),
                "true_slips": cell_table(exam, exam.cells, slip=truth.slipped.astype(np.int8)),
            }
            write_tables(folder, tables)
            return exam

        exam = run_work(work, workers=1)
        record |= {"model": settings.model, "n_answers": exam.n_answers}
    return folder, exam


def read_blueprint(path: Path, data: DataSettings) -> Exam:
    """A Q-matrix as an exam with no examinees. Without a type, an item of several marks is subjective."""
    given = open_q_matrix(path, data)
    require(given.skills, f"{given.name} names no skills.")
    subjective = np.where(np.isnan(given.subjective), given.max_score > 1, given.subjective).astype(bool)
    require(
        not np.isnan(given.max_score[subjective]).any(),
        f"{given.name} needs a max_score for each subjective item.",
    )
    no_scores = np.empty((0, len(given.items)))
    exam = Exam.from_matrix(no_scores, given.needs, subjective, np.nan_to_num(given.max_score, nan=1))
    return replace(exam, items=given.items, skills=given.skills)


def make_exam(settings: SimulateSettings, blueprint: Exam | None = None) -> tuple[Exam, Simulation]:
    rng = np.random.default_rng(settings.seed)
    design = _seat_examinees(blueprint or _make_items(settings, rng), settings, rng)
    truth = simulator(settings.model).simulate(design, rng)
    return replace(design, score=truth.score), truth


def _make_items(settings: SimulateSettings, rng: np.random.Generator) -> Exam:
    """Skills take turns as each item's main one. After each has had an item alone, 40% need a second."""
    item, skill = np.arange(settings.items), np.arange(settings.skills)
    q_matrix = np.zeros((settings.items, settings.skills), bool)
    q_matrix[item, item % settings.skills] = q_matrix[skill % settings.items, skill] = True
    with_second = item[(item >= settings.skills) & (rng.random(settings.items) < 0.4)]
    step = rng.integers(1, max(settings.skills, 2), len(with_second))
    q_matrix[with_second, (with_second + step) % settings.skills] = True
    subjective = item >= round(settings.items * (1 - settings.subjective))
    max_score = np.where(subjective, rng.integers(3, 9, settings.items), 1.0)
    exam = Exam.from_matrix(np.empty((0, settings.items)), q_matrix, subjective, max_score)
    return replace(exam, items=numbered(settings.items, "Q"))


def _seat_examinees(blueprint: Exam, settings: SimulateSettings, rng: np.random.Generator) -> Exam:
    """Each examinee answers at least one item. The cost follows the answers, so that banks can be sparse."""
    counts = np.maximum(1, rng.binomial(blueprint.n_items, 1 - settings.missing, settings.examinees))
    answered = [np.sort(rng.choice(blueprint.n_items, count, replace=False)) for count in counts]
    return replace(
        blueprint,
        examinees=tuple(
            f"S{number.zfill(len(str(settings.examinees)))}" for number in numbered(settings.examinees)
        ),
        examinee=np.repeat(np.arange(settings.examinees, dtype=np.int32), counts),
        item=np.concatenate(answered, dtype=np.int32),
        score=np.zeros(counts.sum()),
    )


def score_table(exam: Exam, long: bool) -> pd.DataFrame:
    if long:
        return cell_table(exam, exam.cells, score=(exam.score * exam.max_score[exam.item]).round(6))
    marks = pd.DataFrame((exam.to_matrix() * exam.max_score).round(6), columns=exam.items)
    return pd.concat([pd.DataFrame({"examinee": exam.examinees}), marks], axis=1)


def q_table(exam: Exam) -> pd.DataFrame:
    kind = np.where(exam.subjective, "subjective", "objective")
    items = pd.DataFrame({"item": exam.items, "type": kind, "max_score": exam.max_score})
    return pd.concat([items, pd.DataFrame(exam.q_matrix.astype(np.int8), columns=exam.skills)], axis=1)
