"""The network that reads each frame's kind and fundamentals. `python -m training.detector` fits it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from voxfold_audio.spans.features import Frames
from voxfold_phonation.arrays import Floats
from voxfold_phonation.onnx_session import onnx_session

WEIGHTS = "detector.onnx"
NO_VOICE, ROUGH, REGULAR, HALVES, THIRDS, PAIR = KINDS = range(6)
"""ROUGH is phonation without a lasting series. HALVES and THIRDS are one series with such subharmonics."""
FIRST_BIN, CANDIDATES = 36, 216
"""The features' bins that may be a fundamental: 54 to 1200 Hz."""
SCORE_FRAMES = 7
"""A score is a mean over 140 ms, which a second oscillator must about last (Aichinger 2014, section 2.3)."""
BLOCK_FRAMES, CONTEXT_FRAMES = 250, 52
"""A long recording is read in blocks, each with all that the network can see to either side."""


@dataclass(frozen=True, eq=False)
class Reading:
    """A row for each frame."""

    kinds: Floats
    """The logits of KINDS."""
    hidden: Floats
    """The last layer, on which a site may refit the logit of a pair."""
    pitches: Floats
    """The logits of each candidate as the single, the lower and the higher fundamental."""


def readings(frames: Frames) -> Iterator[tuple[Reading, slice]]:
    """Block by block: a reading with its context, and the block's own rows in it."""
    blocks = -(-frames.count // BLOCK_FRAMES)
    for block in range(blocks):
        start, end = (each * frames.count // blocks for each in (block, block + 1))
        first = max(start - CONTEXT_FRAMES, 0)
        outputs = _session().run(None, {"features": frames.features(slice(first, end + CONTEXT_FRAMES))[None]})
        yield Reading(*(np.asarray(each[0]) for each in outputs[:3])), slice(start - first, end - first)


@cache
def _session() -> Any:
    return onnx_session(files(__package__).joinpath(WEIGHTS).read_bytes())
