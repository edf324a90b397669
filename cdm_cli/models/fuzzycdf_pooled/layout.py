"""An exam arranged for the sampler: answers in packets of one item each, and all unknowns in one vector.

The vector holds, in order: a *slot* for each examinee's ability and then, skill by skill, for each examinee's
deviation in it; the item parameters [family, item]; the log gaps between thresholds; the skill spreads; the
families' means; their log spreads; and the skills' shifts in difficulty, standardised.
Padding is a standard normal that no answer depends on.
"""

from typing import NamedTuple

import numpy as np

from cdm_cli.exam import Exam, Floats, Indices, Mask
from cdm_cli.models.fuzzycdf_pooled.lanes import WIDTH, padded
from cdm_cli.models.fuzzycdf_pooled.marks import Marks
from cdm_cli.models.fuzzycdf_pooled.response import Singles, rates, skills_needed
from cdm_cli.models.fuzzycdf_pooled.settings import (
    MOST_GUESS,
    MOST_GUESS_SUBJECTIVE,
    SKILL_SHIFT_DOUBT,
    TYPICAL_RANGE,
    Priors,
)

_INFORMATION = 0.25  # in one answer about a level, roughly
_DENSE_FROM = 0.25  # the share of cells answered from which it is quicker to pad the rest than to skip them
_ANSWERS_TO_MATCH_PRIOR = np.array([[60], [6], [600], [300]])  # roughly, for each family


class Answers(NamedTuple):
    """A *link* joins a packet to the slots of one of its item's skills."""

    packet_starts: Indices  # [item + 1]
    link_starts: Indices  # [item]
    n_skills: Indices  # [item]
    rate: Singles  # [item]; positive for a smooth maximum, negative for a minimum
    step_starts: Indices  # [item + 1]
    code: Indices  # [packet, lane]: 1 + the steps climbed, or 0 for no answer
    slots: Indices  # [link, lane], or [link, 1] with only the first where slots follow one another


class Skills(NamedTuple):
    slot_starts: Indices  # [skill + 1]; abilities come before the first
    owners: Indices  # [slot / WIDTH, lane or 1]: the slot of the examinee's ability
    lean: Singles  # [slot]: see `_leans`
    spread_index: Indices  # [skill]: which of the spreads it has, or -1 for none
    spread_scale: float

    @property
    def with_own_spread(self) -> np.ndarray:
        return np.flatnonzero(self.spread_index == np.arange(len(self.spread_index)))


class ItemPriors(NamedTuple):
    table: Floats  # see `Priors.table`
    pooling: Singles  # [family, padded item]: from 0, a centred parameter, to 1, a non-centred one
    most_guess: Singles  # [padded item]
    gap_centres: Floats  # [gap]
    shifted: Indices  # [(item, skill), one of the Q-matrix's ones]
    shift_weights: Singles  # how far the skill's standardised shift moves the item's prior intercept


class Layout(NamedTuple):
    answers: Answers
    skills: Skills
    priors: ItemPriors

    @property
    def sections(self) -> list[int]:
        """Where the item parameters, gaps, spreads, means, log spreads and shifts start, and the end."""
        n_skills = len(self.skills.spread_index)
        sizes = [self.priors.pooling.size, len(self.priors.gap_centres), n_skills, 4, 4, n_skills]
        return np.cumsum([self.skills.slot_starts[-1], *sizes]).tolist()


def most_guess(subjective: Mask) -> Floats:
    return np.where(subjective, MOST_GUESS_SUBJECTIVE, MOST_GUESS)


def gap_centres(marks: Marks) -> Floats:
    """The prior mean of the log gap below each threshold but an item's first."""
    widths = (marks.heights + np.roll(marks.heights, 1)) / 2
    return np.log(TYPICAL_RANGE * np.delete(widths, marks.starts[:-1]))


def shift_weights(q_matrix: Mask) -> Floats:
    """[item, skill]: an item's intercept is expected to follow the mean shift of its skills."""
    return SKILL_SHIFT_DOUBT * q_matrix / np.maximum(q_matrix.sum(axis=1, keepdims=True), 1)


def spread_index(tested: Mask) -> Indices:
    """One skill cannot stray from general ability, and two show only how far they stray from each other."""
    index = np.arange(len(tested), dtype=np.int32)
    if tested.sum() in (1, 2):
        index[tested] = -1 if tested.sum() == 1 else tested.argmax()
    return index


def lay_out(exam: Exam, marks: Marks, priors: Priors) -> Layout:
    needs = skills_needed(exam.q_matrix)
    n_skills, n_abilities = needs.sum(axis=1), padded(exam.n_examinees + 1)
    dense = exam.n_answers >= _DENSE_FROM * exam.n_examinees * exam.n_items
    packet_starts, examinee, code = _packets(exam, marks, n_abilities, dense)

    links_per_item = np.diff(packet_starts) * n_skills
    link_starts = np.cumsum(links_per_item) - links_per_item
    item = np.repeat(np.arange(exam.n_items), links_per_item)
    packet, nth = np.divmod(np.arange(len(item)) - link_starts[item], n_skills[item])
    skill = np.nonzero(needs)[1][(np.cumsum(n_skills) - n_skills)[item] + nth]
    section = (skill + 1) % needs.shape[1]  # general ability is first
    linked = examinee[packet_starts[item] + packet]
    slots, slot_starts, owners = _slots(section, linked, needs.shape[1], n_abilities, dense)

    counts = np.pad(exam.answers_per_item, (0, padded(exam.n_items) - exam.n_items))
    return Layout(
        Answers(
            packet_starts.astype(np.int32),
            link_starts.astype(np.int32),
            n_skills.astype(np.int32),
            rates(exam.subjective),
            marks.starts,
            code,
            slots.astype(np.int32),
        ),
        Skills(
            slot_starts[1:].astype(np.int32),
            owners.astype(np.int32),
            _leans(slots, owners, (code[packet_starts[item] + packet] > 0) / n_skills[item, None]),
            spread_index(exam.answers_per_item @ exam.q_matrix > 0),
            float(priors.skill_spread),
        ),
        ItemPriors(
            priors.table(),
            (1 / (1 + counts / _ANSWERS_TO_MATCH_PRIOR)).astype(np.float32),
            np.resize(most_guess(exam.subjective), len(counts)).astype(np.float32),
            gap_centres(marks),
            np.array(np.nonzero(exam.q_matrix), np.int32),
            shift_weights(exam.q_matrix)[exam.q_matrix].astype(np.float32),
        ),
    )


def _leans(slots: np.ndarray, owners: np.ndarray, shares: np.ndarray) -> Singles:
    """How far an examinee's ability falls, given their answers, as one of their deviations rises.

    `shares` [link, lane] is the skill's part in each answer. The position holds ability with this trade-off
    taken out, so that a spread can change without upsetting everyone's overall level.
    """
    slots, owners = (each if each.shape[1] == WIDTH else each + np.arange(WIDTH) for each in (slots, owners))
    information = _INFORMATION * np.bincount(slots.ravel(), shares.ravel(), owners.size)
    overall = 1 + np.bincount(owners.ravel(), information)
    return (information / overall[owners.ravel()]).astype(np.float32)


def _packets(exam: Exam, marks: Marks, n_abilities: int, dense: bool) -> tuple[np.ndarray, Indices, Indices]:
    """Where each item's packets start, and the examinee and code in each lane."""
    counts = exam.answers_per_item
    starts = np.cumsum([0, *(np.full(exam.n_items, n_abilities) if dense else padded(counts))])
    if dense:
        lane = starts[exam.item] + exam.examinee
        examinee = np.tile(np.arange(n_abilities, dtype=np.int32), exam.n_items)
    else:
        lane = np.empty(exam.n_answers, int)
        padding_before = np.repeat(starts[:-1] - (np.cumsum(counts) - counts), counts)
        lane[np.argsort(exam.item, kind="stable")] = np.arange(exam.n_answers) + padding_before
        examinee = np.full(starts[-1], n_abilities - 1, np.int32)
        examinee[lane] = exam.examinee
    code = np.zeros(starts[-1], np.int32)
    code[lane] = marks.categories(exam)[0] + 1
    return starts // WIDTH, examinee.reshape(-1, WIDTH), code.reshape(-1, WIDTH)


def _slots(
    section: np.ndarray, examinee: Indices, n_sections: int, n_abilities: int, dense: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each link's slots, where each section of slots starts, and each slot's owner."""
    if dense:
        starts = np.arange(n_sections + 1) * n_abilities
        owners = np.arange(0, starts[-1], WIDTH) % n_abilities
        return starts[section, None] + examinee[:, :1], starts, owners[:, None]
    wanted = section[:, None] * n_abilities + examinee
    keys = np.union1d(wanted, np.arange(n_abilities))
    key_section, key_owner = np.divmod(keys, n_abilities)
    counts = np.bincount(key_section, minlength=n_sections)
    starts = np.cumsum([0, *padded(counts)])
    slot = np.arange(len(keys)) + (starts[:-1] - (np.cumsum(counts) - counts))[key_section]
    owners = np.full(starts[-1], n_abilities - 1)
    owners[slot] = key_owner
    return slot[np.searchsorted(keys, wanted)], starts, owners.reshape(-1, WIDTH)
