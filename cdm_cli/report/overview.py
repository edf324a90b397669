"""The page's first screen: what the exam can and cannot tell, and where the class lost marks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cdm_cli.report.results import Background, Results
from cdm_cli.report.words import counted, percent, some

MOST_ITEMS_BEHIND = 6
MOST_ITEMS_ALONE = 10  # for an exam without skills
SMALL_CLASS = 100
FEW_ANSWERS = 10  # a skill with fewer, where the class could give more, is ranked after the others


@dataclass(frozen=True)
class Loss:
    name: str
    lost: float  # share of the marks on offer in the answers given; NaN without any
    skill: int | None = None
    items: tuple["Loss", ...] = ()  # the hardest
    n_items: int = 0
    few_answers: bool = False


def losses(results: Results) -> list[Loss]:
    """Skills, or items where there are none, from the largest share of marks lost to the smallest."""
    exam = results.exam
    offered = exam.answers_per_item * exam.max_score
    item_lost = 1 - exam.item_means()
    # Chosen by how many examinees they cost, or a bank's barely answered items would crowd out the rest.
    worst_first = np.argsort(-item_lost * exam.answers_per_item, kind="stable")  # NaN goes last
    enough = min(FEW_ANSWERS, np.count_nonzero(exam.answers_per_examinee) / 2)

    def by_item(items: np.ndarray) -> tuple[Loss, ...]:
        items = items[np.argsort(-item_lost[items], kind="stable")]
        return tuple(Loss(exam.items[item], float(item_lost[item])) for item in items)

    def by_skill(skill: int) -> Loss:
        items = worst_first[exam.q_matrix[worst_first, skill]]
        lost = np.nansum(item_lost[items] * offered[items]) / (offered[items].sum() or np.nan)
        behind, few_answers = by_item(items[:MOST_ITEMS_BEHIND]), exam.answers_per_item[items].sum() < enough
        return Loss(exam.skills[skill], lost, skill, behind, len(items), bool(few_answers))

    if not len(results.measured):
        return list(by_item(worst_first[:MOST_ITEMS_ALONE]))
    skills = map(by_skill, results.measured.tolist())
    return sorted(skills, key=lambda each: (each.few_answers, np.nan_to_num(-each.lost, nan=1)))


def alerts(results: Results, background: Background) -> Iterator[str]:
    """Reasons to distrust the whole page."""
    if not results.converged:
        yield (
            "The fit did not converge, so the estimates on this page may be wrong. "
            "The marks won and lost are plain counts, and still hold."
        )
    if "test" in background.metrics:
        error, baseline = background.metrics["test"]["rmse"], background.record["item_mean_metrics"]["test"]
        if results.proficiency and error >= baseline["rmse"]:
            yield (
                "On answers it had not seen, this model predicted no better than each item's average. "
                "Do not rely on what it says about single examinees."
            )


def can_tell(results: Results) -> Iterator[str]:
    yield f"Which {'skills and ' if len(results.measured) else ''}items cost the most marks."
    distinct = [results.exam.skills[skill] for skill in results.diagnosed if not results.indistinct[skill]]
    if results.proficiency and not distinct:
        yield "Who probably needs help overall, though not with which skill."
    elif len(distinct) < len(results.diagnosed):
        yield f"Who probably needs help overall, and with these skills in particular: {some(distinct, 4)}."
    elif results.has_intervals or results.has_chances:
        yield "Who probably needs help with each skill, and how sure that is."
    elif results.proficiency:
        yield "Roughly where each examinee stands on each skill."
    else:
        yield "How each examinee did overall."


def cannot_tell(results: Results) -> Iterator[str]:
    if len(results.measured):
        yield "Whether a skill is weak or its items were hard: the figures reflect these items' difficulty."
    else:
        yield "How well a topic is known in general: the figures reflect these items' difficulty."
    yield "Progress: estimates from two different exams do not measure growth."
    if not results.proficiency:
        yield "Anyone's separate skills: this model does not estimate them."
    elif not (results.has_intervals or results.has_chances):
        yield "How sure an estimate is: this model gives no range, so no strength or weakness is claimed."


def caveat(results: Results, skill: int) -> str:
    """What to bear in mind about one skill's list of who needs help."""
    doubts = {
        "The estimates mostly show general ability.": results.indistinct[skill],
        "One person's estimate is rough: confirm it with a question or two.": results.unreliable[skill],
    }
    return " ".join(doubt for doubt, holds in doubts.items() if holds)


def about_the_data(results: Results, background: Background) -> Iterator[str]:
    record, exam = background.record, results.exam
    if results.new_examinees:
        training = record["training"]
        yield (
            f"The model was trained on {training['data']} ({counted(training['n_examinees'], 'examinee')}). "
            "The checks, the class averages and the item table describe that earlier class."
        )
    if held_out := results.n_held_out.sum():
        yield (
            f"{percent(held_out / (held_out + exam.n_answers))} of the answers were set aside to test the "
            "model, and are not counted here. Train with train_ratio=1 to use them all."
        )
    if (size := record.get("training", record)["n_examinees"]) < SMALL_CLASS:
        yield f"With only {counted(size, 'examinee')} to learn from, the figures for single items are rough."
    yield from record["data_notes"]
    if not exam.answers_per_examinee.all():
        yield "Anyone without answers is shown as “no evidence”, and counts in no average."
