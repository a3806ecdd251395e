import pytest

from circakit.rhythms.biocycle import cached
from circakit.rhythms.methods import METHODS


@pytest.fixture
def trainings(monkeypatch):
    """Shortens the training, and lists the designs that it is run for."""
    from circakit.rhythms.biocycle import training  # It imports TensorFlow.

    designs, train, schedule = [], training.train_biocycle, training.biocycle_schedule(1500)

    def record(examples, *arguments):
        designs.append(examples.times.tolist())
        return train(examples, *arguments)

    monkeypatch.setattr(cached, "TRAINING_EXAMPLES", 40_000)
    monkeypatch.setattr(training, "biocycle_schedule", lambda: schedule)
    monkeypatch.setattr(training, "train_biocycle", record)
    return designs


@pytest.fixture(params=METHODS)
def method(request):
    """Each method of `detect` in turn."""
    if request.param == "biocycle":
        request.getfixturevalue("trainings")
    return request.param
