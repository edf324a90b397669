from itertools import count

import numpy as np

from cdm_cli.exam import Exam
from cdm_cli.models.contract import Runtime
from cdm_cli.models.factorisation.stopping import Settings, Stop, Validation


def search(error, n_items=10, iterations=None):
    """The stop chosen for a fit whose RMSE after n passes is error(n), and the passes that it ran."""
    settings = Settings(rank=1, iterations=iterations, max_iterations=100, validation_ratio=0.2)
    exam = Exam.from_matrix(np.zeros((5, n_items)))
    validation, states = Validation.split(exam, settings, np.random.default_rng(0), Runtime()), count(1)
    return validation.best_stop(states, error, "Searching"), next(states) - 1


def test_it_stops_near_the_lowest_error_and_looks_no_further_than_it_must():
    stop, ran = search(lambda n: 0.3 + abs(n - 12) / 100)
    assert 8 <= stop.passes <= 17 and not stop.capped
    assert ran < 50


def test_it_says_when_the_error_was_still_falling_at_the_cap():
    stop, ran = search(lambda n: 1 / n)
    assert stop.passes == ran == 100 and stop.capped
    record = stop.record("descent", Settings(1, None, 100, 0.2), np.ones((100, 2)))
    assert not record.converged and "model.max_iterations" in record.notes[0]


def test_a_set_number_of_passes_has_converged_only_if_the_objective_has_settled():
    falling, settled = (np.array([[1, 10.0], [2, last]]) for last in (9, 9.9999))
    assert not Stop(2).record("descent", Settings(1, 2, 100, 0.2), falling).converged
    assert Stop(2).record("descent", Settings(1, 2, 100, 0.2), settled).converged


def test_set_iterations_are_obeyed_even_past_the_cap():
    stop, _ = search(lambda n: n / 1000, iterations=150)
    assert (stop.passes, stop.capped) == (150, False)


def test_with_one_answer_each_nothing_is_set_aside():
    stop, ran = search(lambda n: 1 / n, n_items=1)
    assert stop.rmse is None and stop.passes > 0 and ran == 0
