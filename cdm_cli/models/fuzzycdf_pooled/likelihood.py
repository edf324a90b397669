"""One item's answers: their log likelihood, and its slope (their *pull*) on the levels and the item."""

import numpy as np

from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf_pooled.lanes import (
    Lanes,
    gather,
    if_above,
    load,
    log,
    logistic,
    splat,
    store,
    total,
)
from cdm_cli.models.fuzzycdf_pooled.layout import Answers
from cdm_cli.models.fuzzycdf_pooled.response import LEAST_CHANCE, Singles, at_least
from cdm_cli.models.fuzzycdf_pooled.work import Work, deposit, fetch
from cdm_cli.models.sampling.fast_math import INLINE


@kernel(**INLINE)
def _weight(item: int, answers: Answers, work: Work, link: int) -> Lanes:
    weight = fetch(work.weight, answers.slots, link)
    return 1 / weight if answers.rate[item] > 0 else weight


@kernel(**INLINE)
def combine(item: int, answers: Answers, work: Work) -> None:
    """The smooth minimum or maximum of the item's skills, for each of its answers."""
    n_skills, link = np.intp(answers.n_skills[item]), np.intp(answers.link_starts[item])
    packets = answers.packet_starts[item + 1] - answers.packet_starts[item]
    if n_skills == 1:
        for packet in range(packets):
            store(work.combined, (packet, 0), fetch(work.level, answers.slots, link + packet))
        return
    for packet in range(packets):
        weights = splat(0)
        for nth in range(n_skills):
            weights += _weight(item, answers, work, link + packet * n_skills + nth)
        store(work.weights, (packet, 0), weights)
    even, softness = splat(1 / n_skills), splat(1 / answers.rate[item])
    for packet in range(packets):
        store(work.combined, (packet, 0), log(load(work.weights, (packet, 0)) * even) * softness)


@kernel(**INLINE)
def right_or_wrong(item: int, answers: Answers, work: Work, valued: bool) -> float:
    """Leave the pull of the answers on their logits, and on slip and guess; return their log likelihood."""
    discrimination, intercept = splat(work.natural[0, item]), splat(work.natural[1, item])
    slip, guess = splat(work.natural[2, item]), splat(work.natural[3, item])
    first = np.intp(answers.packet_starts[item])
    packets = answers.packet_starts[item + 1] - first
    for packet in range(packets):
        store(work.pull, (packet, 0), logistic(discrimination * load(work.combined, (packet, 0)) - intercept))
    on_slip, on_guess, value = splat(0), splat(0), 0.0
    for packet in range(packets):
        code, mastery = load(answers.code, (first + packet, 0)), load(work.pull, (packet, 0))
        chance, by_logit, by_slip, by_guess = at_least(mastery, slip, guess, splat(1), 1)
        chance = if_above(code, 1.5, chance, 1 - code * chance)
        chance = if_above(chance, LEAST_CHANCE, chance, LEAST_CHANCE)
        ratio = if_above(code, 1.5, 1, 0 - code) / chance
        store(work.pull, (packet, 0), ratio * by_logit)
        on_slip += ratio * by_slip
        on_guess += ratio * by_guess
        if valued:
            value += total(log(chance))
    work.item_pull[2, item], work.item_pull[3, item] = total(on_slip), total(on_guess)
    return value


@kernel(**INLINE)
def graded(item: int, answers: Answers, work: Work, valued: bool) -> float:
    """As `right_or_wrong`, and the pull on the thresholds."""
    discrimination = splat(work.natural[0, item])
    slip, guess = splat(work.natural[2, item]), splat(work.natural[3, item])
    first, steps = (
        np.intp(answers.packet_starts[item]),
        answers.step_starts[item + 1] - answers.step_starts[item],
    )
    packets = answers.packet_starts[item + 1] - first
    for side, masteries in enumerate((work.pull, work.upper)):
        for packet in range(packets):
            bound = gather(work.bounds, side, answers.code, first + packet)
            store(masteries, (packet, 0), logistic(discrimination * load(work.combined, (packet, 0)) - bound))
    on_slip, on_guess, value = splat(0), splat(0), 0.0
    for packet in range(packets):
        code = load(answers.code, (first + packet, 0))
        low = at_least(load(work.pull, (packet, 0)), slip, guess, code - 1, steps)
        high = at_least(load(work.upper, (packet, 0)), slip, guess, code, steps)
        chance = if_above(code, 0.5, low[0] - high[0], 1)
        chance = if_above(chance, LEAST_CHANCE, chance, LEAST_CHANCE)
        ratio = if_above(code, 0.5, 1 / chance, 0)
        store(work.pull, (packet, 0), ratio * (low[1] - high[1]))
        store(work.upper, (packet, 0), ratio * high[1])
        on_slip += ratio * (low[2] - high[2])
        on_guess += ratio * (low[3] - high[3])
        if valued:
            value += total(log(chance))
    work.item_pull[2, item], work.item_pull[3, item] = total(on_slip), total(on_guess)
    for bound in range(3, steps + 2):
        above, both, upper = splat(0), splat(bound - 0.5), splat(bound - 1.5)
        for packet in range(packets):
            code = load(answers.code, (first + packet, 0))
            on_upper = if_above(code, upper, load(work.upper, (packet, 0)), 0)
            above += if_above(code, both, 0 - load(work.pull, (packet, 0)), on_upper)
        work.bound_pull[bound] = total(above)
    return value


@kernel(**INLINE)
def share_out(item: int, answers: Answers, work: Work, slope: Singles) -> None:
    """Pass the pull on the logits to the item's discrimination and intercept, and to the levels."""
    n_skills, link = np.intp(answers.n_skills[item]), np.intp(answers.link_starts[item])
    discrimination, on_discrimination, on_logit = splat(work.natural[0, item]), splat(0), splat(0)
    for packet in range(answers.packet_starts[item + 1] - answers.packet_starts[item]):
        pull = load(work.pull, (packet, 0))
        on_discrimination += pull * load(work.combined, (packet, 0))
        on_logit += pull
        if n_skills == 1:
            deposit(slope, answers.slots, link, pull * discrimination)
        else:
            pull *= discrimination / load(work.weights, (packet, 0))
            for nth in range(link, link + n_skills):
                deposit(slope, answers.slots, nth, pull * _weight(item, answers, work, nth))
        link += n_skills
    work.item_pull[0, item], work.item_pull[1, item] = total(on_discrimination), -total(on_logit)
