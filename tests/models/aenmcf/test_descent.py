from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from cdm_cli.exam import Exam
from cdm_cli.models.aenmcf.descent import STEPS, passes, starting_point


@pytest.mark.parametrize("step", STEPS)
def test_no_step_raises_the_objective_or_leaves_the_constraints(objective, factors, step):
    values = [objective.value(factors)]
    for block in objective.blocks * 30:
        factors = replace(factors, **{block.name: STEPS[step](block, factors)})
        values.append(objective.value(factors))
        assert block.name == "easiness" or getattr(factors, block.name).min() > 0
    assert np.diff(values).max() <= 1e-9
    assert values[-1] < 0.8 * values[0]


def test_armijo_gains_more_in_a_pass(objective, factors):
    after = {name: next(islice(passes(objective, factors, step), 4, None)) for name, step in STEPS.items()}
    assert objective.value(after["armijo"]) < objective.value(after["lipschitz"])


def test_the_start_is_not_in_the_tail_however_many_skills_there_are():
    rng = np.random.default_rng(0)
    exam = Exam.from_matrix(rng.integers(2, size=(50, 10)).astype(float), np.ones((10, 123)))
    start = starting_point(exam, 3, rng)
    assert np.abs(start.loadings @ start.examinees.T + start.easiness).max() < 1
