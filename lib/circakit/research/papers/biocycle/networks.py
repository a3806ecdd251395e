"""The paper's two pairs of networks, DNN_F and DNN_G, from the files that a run has trained."""

from collections.abc import Mapping

from circakit.files import PathLike
from circakit.research.signals.sets import signal_sampler
from circakit.rhythms.biocycle.detector import BioCycleDetector
from circakit.rhythms.biocycle.model import BioCycle
from circakit.rhythms.fits import Detector

# The data set that each is trained on.
TRAINING_SOURCES = {"dnn_f": "form", "dnn_g": "gauss"}


def paper_detectors(models: Mapping[str, PathLike], design: str, seed: int) -> dict[str, Detector]:
    """Load DNN_F and DNN_G, each with fresh nulls from the set that it was trained on."""
    return {
        name: BioCycleDetector.with_nulls(
            BioCycle.load(models[name]), signal_sampler(source, design, seed, "null")
        )
        for name, source in TRAINING_SOURCES.items()
    }
