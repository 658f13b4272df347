"""Fits the span detector's network, and writes it into the audio service. Raise DETECTOR_VERSION with it.

It needs PyTorch and VOXFOLD_DATA, and takes about an hour of one core. An argument sets the number of steps.
"""

import sys
from pathlib import Path

import numpy as np
import torch

from training.detector.carriers import real_carriers
from training.detector.fitting import as_onnx, fit
from training.detector.model import Network
from training.detector.sources import uneven_folds
from voxfold_audio.spans import network

STEPS, FOLD_RUNS = 24_000, 2000


def main(steps=STEPS):
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    model = Network()
    fit(model, real_carriers() | uneven_folds(np.random.default_rng(0), FOLD_RUNS), int(steps))
    Path(network.__file__).with_name(network.WEIGHTS).write_bytes(as_onnx(model))


if __name__ == "__main__":
    main(*sys.argv[1:])
