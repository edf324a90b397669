import numpy as np
import pytest

from cdm_cli.exam import Exam
from cdm_cli.models.marginal.levels import MAX_LEVELS, Levels


def levels_of(*columns):
    exam = Exam.from_matrix(np.array(columns, float).T)
    return Levels.seen_in(exam, exam.subjective)


def test_only_marks_that_were_given_are_levels_and_a_constant_item_gets_both_ends():
    levels = levels_of([1, 1, 1], [0.25, 0.75, 0.25], [0.5, 0.5, np.nan])
    assert levels.item.tolist() == [0, 0, 1, 1, 2, 2, 2]
    assert levels.score.tolist() == [0, 1, 0.25, 0.75, 0, 0.5, 1]


def test_an_unseen_score_goes_to_the_nearest_level_of_its_own_item():
    levels = levels_of([0.1, 0.2], [0.8, 0.9])
    assert levels.nearest(np.array([0, 0, 1, 1]), np.array([0.12, 1, 0, 0.86])).tolist() == [0, 1, 2, 3]


def test_continuous_scores_are_grouped_without_moving_their_mean():
    scores = np.random.default_rng(0).beta(2, 5, 2000)
    levels = levels_of(scores)
    assert len(levels) == MAX_LEVELS
    grouped = levels.score[levels.nearest(np.zeros(2000, int), scores)]
    assert grouped.mean() == pytest.approx(scores.mean(), abs=0.003)


def test_draws_follow_the_chances_of_their_item_and_state():
    levels = levels_of([0, 1, 1], [0, 0.5, 1])
    chance = np.array([[0.9, 0.2], [0.1, 0.8], [0.5, 0.0], [0.3, 0.4], [0.2, 0.6]])
    item, state = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], 20_000, axis=1)
    scores = levels.draw(chance, item, state, np.random.default_rng(0))
    assert scores.reshape(4, -1).mean(axis=1) == pytest.approx([0.1, 0.8, 0.35, 0.8], abs=0.01)
