from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from cdm_cli.models.aenmcf.fold_in import FoldIn
from cdm_cli.models.contract import Runtime


@pytest.mark.parametrize("link_scale", [1, 30], ids=["mild", "deep in the tail"])
def test_it_finds_the_minimum_that_a_general_optimiser_finds(exam, objective, factors, link_scale):
    factors = replace(factors, links=link_scale * factors.links)
    fold_in = FoldIn.from_training(factors, exam)

    def penalised(flat):
        examinees = flat.reshape(factors.examinees.shape)
        at, pull = replace(factors, examinees=examinees), (examinees - fold_in.centre) @ fold_in.precision
        value = objective.value(at) + np.sum(pull * (examinees - fold_in.centre)) / 2
        return value, (objective.blocks[1].gradient(at) + pull).ravel()

    start = factors.examinees.ravel()
    options = {"ftol": 0, "gtol": 1e-9}
    best = minimize(penalised, start, jac=True, bounds=[(0, None)] * len(start), options=options).x
    assert link_scale == 1 or (best == 0).any()
    assert fold_in.examinee_factors(exam, Runtime()).ravel() == pytest.approx(best, abs=1e-5)
