"""Belief propagation over each examinee's skills, at every node of general ability at once.

It is exact where an examinee's answered groups form no loop of shared skills, as with one skill per item.
Beliefs and messages are odds of mastery, each [.., node]. The two inner kernels read the number of nodes from
`odds`: given a constant, the compiler unrolls their loops in place of vectorising them, at half the speed.
"""

import numpy as np

from cdm_cli.exam import Floats, Indices
from cdm_cli.models.compiled import kernel

N_NODES = 16
MAX_SWEEPS = 50
TOLERANCE = 1e-3  # on a message's relative change; the likelihood's error goes with its square
LOG_RATIO_LIMIT = 40.0
CEILING = 1e100  # odds stay within this factor of 1


@kernel()
def infer(
    starts: np.ndarray,  # [examinee + 1], into the entries
    group: Indices,  # [entry]
    log_ratio: Floats,  # [entry]
    skill_starts: Indices,  # [group + 1], into `skill_of`
    skill_of: Indices,
    prior_odds: Floats,  # [skill, node]
    log_weight: Floats,  # [node]
    mastery: Floats,  # out: [entry]
    tally: Floats,  # out: [2, skill, node], expected examinees with evidence on the skill, and masters
    skills: Floats,  # out, unless empty: [2, examinee, skill], as `Population.skills` returns
) -> float:
    n_skills = len(prior_odds)
    size = skill_starts[1:] - skill_starts[:-1]
    most_entries = (starts[1:] - starts[:-1]).max()
    odds = prior_odds.copy()
    message = np.empty((most_entries, size.max(), N_NODES))
    cavity = np.empty((size.max(), N_NODES))
    others = np.empty((size.max(), N_NODES))
    belief = np.empty((most_entries, N_NODES))
    ratio = np.empty(most_entries)
    joint, factor, weight = np.empty(N_NODES), np.empty(N_NODES), np.empty(N_NODES)
    touched = np.zeros(n_skills, np.bool_)
    log_likelihood = 0.0

    for j in range(len(starts) - 1):
        first, n = starts[j], starts[j + 1] - starts[j]
        weight[:] = log_weight
        factor[:] = 1
        for e in range(n):
            ratio[e] = np.exp(min(max(log_ratio[first + e], -LOG_RATIO_LIMIT), LOG_RATIO_LIMIT))
            log_likelihood += max(log_ratio[first + e] - LOG_RATIO_LIMIT, 0.0)
            message[e] = 1

        for sweep in range(MAX_SWEEPS):
            moving = False
            for e in range(n):
                g = group[first + e]
                if log_ratio[first + e] == 0 or (sweep > 0 and size[g] == 1):
                    continue
                needed = skill_of[skill_starts[g] : skill_starts[g + 1]]
                _cavities(odds, message[e], needed, cavity, others, joint)
                moving |= _send(odds, message[e], needed, others, ratio[e], weight)
            if not moving:
                break

        # The Bethe likelihood: a term per group, less one per message, plus one per skill.
        for e in range(n):
            g = group[first + e]
            needed = skill_of[skill_starts[g] : skill_starts[g + 1]]
            _cavities(odds, message[e], needed, cavity, others, joint)
            for t in range(N_NODES):
                evidence = 1 - joint[t] + ratio[e] * joint[t]
                belief[e, t] = ratio[e] * joint[t] / evidence
                factor[t] *= evidence
            for i in range(len(needed)):
                touched[needed[i]] = True
                for t in range(N_NODES):
                    factor[t] /= 1 - cavity[i, t] + message[e, i, t] * cavity[i, t]
                _rescale(factor, weight)
        for k in range(n_skills):
            if touched[k]:
                for t in range(N_NODES):
                    factor[t] *= (1 + odds[k, t]) / (1 + prior_odds[k, t])
                _rescale(factor, weight)
        log_likelihood += _normalise(factor, weight)

        for e in range(n):
            mastery[first + e] = _mean(weight, belief[e])
        if skills.size:
            _report(
                odds,
                weight,
                group[first : first + n],
                log_ratio[first : first + n],
                skill_starts,
                skill_of,
                skills[0, j],
                skills[1, j],
            )
        for k in range(n_skills):
            if touched[k]:
                touched[k] = False
                for t in range(N_NODES):
                    tally[0, k, t] += weight[t]
                    tally[1, k, t] += weight[t] * odds[k, t] / (1 + odds[k, t])
                    odds[k, t] = prior_odds[k, t]
    return log_likelihood


@kernel(inline="always")
def _cavities(
    odds: Floats, message: Floats, needed: Indices, cavity: Floats, others: Floats, joint: Floats
) -> None:
    """Leaving out one group's answers: the chance of each of its skills, of all the others, and of all."""
    joint[:] = 1
    for i in range(len(needed)):
        k = needed[i]
        for t in range(odds.shape[1]):
            cavity[i, t] = odds[k, t] / (odds[k, t] + message[i, t])
            joint[t] *= cavity[i, t]
    for i in range(len(needed)):
        for t in range(odds.shape[1]):
            others[i, t] = min(joint[t] / cavity[i, t], 1.0)


@kernel(inline="always")
def _send(
    odds: Floats, message: Floats, needed: Indices, others: Floats, ratio: float, log_weight: Floats
) -> bool:
    """Renew one group's messages to its skills. Returns whether any changed much."""
    moving = False
    for i in range(len(needed)):
        k = needed[i]
        extreme = False
        for t in range(odds.shape[1]):
            fresh = 1 - others[i, t] + ratio * others[i, t]
            change = fresh / message[i, t]
            moving |= abs(change - 1) > TOLERANCE
            message[i, t] = fresh
            odds[k, t] *= change
            extreme |= (odds[k, t] > CEILING) | (odds[k, t] < 1 / CEILING)
        if extreme:
            for t in range(odds.shape[1]):
                log_weight[t] += np.log(max(odds[k, t] / CEILING, 1.0))
                odds[k, t] = min(max(odds[k, t], 1 / CEILING), CEILING)
    return moving


@kernel(inline="always")
def _rescale(factor: Floats, log_weight: Floats) -> None:
    """Move a running product into its logarithm before it can overflow."""
    extreme = False
    for t in range(N_NODES):
        extreme |= (factor[t] > CEILING) | (factor[t] < 1 / CEILING)
    if extreme:
        for t in range(N_NODES):
            log_weight[t] += np.log(factor[t])
            factor[t] = 1


@kernel()
def _normalise(factor: Floats, weight: Floats) -> float:
    """Turn log-weights and their factors into the posterior over nodes. Returns the log of the total."""
    peak, total = -np.inf, 0.0
    for t in range(N_NODES):
        weight[t] += np.log(factor[t])
        peak = max(peak, weight[t])
    for t in range(N_NODES):
        weight[t] = np.exp(weight[t] - peak)
        total += weight[t]
    for t in range(N_NODES):
        weight[t] /= total
    return peak + np.log(total)


@kernel(inline="always")
def _mean(weight: Floats, values: Floats) -> float:
    total = 0.0
    for t in range(N_NODES):
        total += weight[t] * values[t]
    return total


@kernel()
def _report(
    odds: Floats,
    weight: Floats,
    group: Indices,
    log_ratio: Floats,
    skill_starts: Indices,
    skill_of: Indices,
    estimate: Floats,
    decides: Floats,
) -> None:
    """A skill decides an answered item where the item's other skills are mastered."""
    for k in range(len(odds)):
        for t in range(N_NODES):
            estimate[k] += weight[t] * odds[k, t] / (1 + odds[k, t])
    for e in range(len(group)):
        needed = skill_of[skill_starts[group[e]] : skill_starts[group[e] + 1]]
        for k in needed:
            chance = 0.0
            for t in range(N_NODES):
                term = weight[t]
                for other in needed:
                    if other != k:
                        term *= odds[other, t] / (1 + odds[other, t])
                chance += term
            if log_ratio[e] != 0:
                decides[k] = max(decides[k], chance)
