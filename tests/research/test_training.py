"""Gradient descent finds the answers that are known in advance."""

import numpy as np
import pytest
from scipy.special import expit

from circakit.stats.circular import circular_distance, from_circle, to_circle
from circakit.stats.descent import (
    RateSchedule,
    coupled_error,
    cross_entropy,
    squared_error,
    train_mlp,
)

SCHEDULE = RateSchedule(steps=1000, rate=0.05, decay=1.003)


def test_without_hidden_layers_training_is_least_squares():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(2000, 3))
    targets = inputs @ [1, -2, 0.5] + 3 + rng.normal(size=2000)
    ((weights, bias),) = train_mlp(inputs, targets, squared_error, [], SCHEDULE, rng).layers
    exact = np.linalg.lstsq(np.column_stack([inputs, np.ones(2000)]), targets)[0]
    assert np.append(weights, bias) == pytest.approx(exact, abs=0.02)


def test_a_classifier_learns_the_true_probabilities():
    rng = np.random.default_rng(1)
    inputs = rng.uniform(-2, 2, (20_000, 1))
    chance = expit(2 * np.abs(inputs[:, 0]) - 2)
    mlp = train_mlp(inputs, rng.random(len(chance)) < chance, cross_entropy, [20], SCHEDULE, rng)
    assert np.abs(expit(mlp(inputs)[:, 0]) - chance).mean() < 0.02


def test_coupled_outputs_learn_an_angle_and_the_seed_decides_the_weights():
    hours = np.random.default_rng(2).uniform(0, 24, 1000)
    inputs = to_circle(hours + 5)
    first, same, other = (
        train_mlp(
            inputs, to_circle(hours), coupled_error, [20], SCHEDULE, np.random.default_rng(seed)
        )
        for seed in (0, 0, 1)
    )
    assert circular_distance(from_circle(first(inputs)), hours).max() < 0.3
    assert np.array_equal(first(inputs), same(inputs))
    assert not np.array_equal(first(inputs), other(inputs))


def test_coupled_error_ignores_the_length_of_the_output():
    assert float(coupled_error(np.array([[0, 7.0]]), np.array([[0, 1.0]]))) == pytest.approx(0)
    assert float(coupled_error(np.array([[7.0, 0]]), np.array([[0, 1.0]]))) == pytest.approx(1)
