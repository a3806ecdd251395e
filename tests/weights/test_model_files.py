"""The files that hold trained models."""

import numpy as np
import pytest

from circakit.clock_genes import SYMBOLS
from circakit.errors import InputError
from circakit.networks.learned.model import PairScorer
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.mlp import MLP
from circakit.timing.shipped.model import ClockModel
from circakit.weights.files import load_model, save_model

every_model = pytest.mark.parametrize("kind", [RhythmDetector, PairScorer, ClockModel])


def saved_arrays(model, path):
    """Save a model, and return the arrays that its file holds."""
    model.save(path, {})
    return load_model(path)


def test_a_model_file_holds_its_mlp_and_its_origin(tmp_path):
    mlp = MLP(((np.array([[1.0, -1]]), np.zeros(2)), (np.ones((2, 1)), np.ones(1))))
    save_model(tmp_path / "model.npz", mlp.to_arrays("net"), ["x"], {"seed": 3})
    arrays = load_model(tmp_path / "model.npz", ["x"])
    assert MLP.from_arrays(arrays, "net")(np.array([[-2.0], [3]])).tolist() == [[3], [4]]
    assert arrays["made_by"] == '{"seed": 3}'
    np.savez(tmp_path / "later.npz", format_version=99)
    with pytest.raises(InputError, match="format"):
        load_model(tmp_path / "later.npz")


@pytest.mark.parametrize("kind", [RhythmDetector, PairScorer])
def test_every_input_of_an_mlp_has_a_name(kind, tmp_path):
    model = kind.load()
    mlp = model.estimator.mlp if kind is RhythmDetector else model.mlp
    first_weights, _ = mlp.layers[0]
    names = saved_arrays(model, tmp_path / "m.npz")["inputs"]
    assert len(set(names)) == len(first_weights)


def test_the_clock_names_its_genes(tmp_path):
    assert saved_arrays(ClockModel.load(), tmp_path / "m.npz")["inputs"].tolist() == SYMBOLS


@every_model
@pytest.mark.parametrize("kept", [slice(None, None, -1), slice(-1)], ids=["reversed", "one fewer"])
def test_a_model_of_other_inputs_is_refused(kind, kept, tmp_path):
    path = tmp_path / "m.npz"
    arrays = saved_arrays(kind.load(), path)
    kind.load(path)
    np.savez(path, **arrays | {"inputs": arrays["inputs"][kept]})
    with pytest.raises(InputError, match="trained on other inputs"):
        kind.load(path)


@every_model
def test_a_format_1_file_without_names_opens_whole(kind, tmp_path):
    arrays = saved_arrays(kind.load(), tmp_path / "named.npz")
    del arrays["inputs"]
    np.savez(tmp_path / "old.npz", **arrays | {"format_version": 1})
    again = saved_arrays(kind.load(tmp_path / "old.npz"), tmp_path / "again.npz")
    for key, array in arrays.items():
        np.testing.assert_array_equal(again[key], array)
