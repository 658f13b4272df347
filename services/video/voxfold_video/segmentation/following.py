"""The glottis through a recording, block by block."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from voxfold_phonation.arrays import Bools, Complexes, Floats
from voxfold_video.glottis import POSITIONS, Fault, Glottis
from voxfold_video.segmentation.camera import enlargement
from voxfold_video.segmentation.edges import edges
from voxfold_video.segmentation.faults import leaves_frame
from voxfold_video.segmentation.grain import is_grainy, smoothed
from voxfold_video.segmentation.inputs import Greys, reduced, reduction
from voxfold_video.segmentation.moments import moments
from voxfold_video.segmentation.network import Network
from voxfold_video.segmentation.outlines import Outlines
from voxfold_video.segmentation.pictures import PICTURE_SHAPE, STRIP_SHAPE, pictures, profiles
from voxfold_video.segmentation.ruler import Ruler
from voxfold_video.segmentation.sightings import Lookout, Sighting

OUTLINER_THREADS = 2


@dataclass(frozen=True, eq=False)
class Stretch:
    """What was found in one block of frames."""

    glottis: Glottis
    pictures: Greys
    """Shape (frames, *PICTURE_SHAPE): the folds, posterior end up and the patient's left on the right."""
    profiles: Floats
    """The grey across the middle of the glottis in each frame, in steps of the segmentation's own pixel."""
    midlines_px: Complexes
    """Shape (frames, 2): the posterior and anterior end in the video's pixels, as x + iy. 0 until there is one."""
    frame_shape: tuple[int, ...]
    outlines: Sequence[Outlines]

    def masks(self) -> Bools:
        """Shape (frames, height, width). An unusable frame keeps whatever was outlined in it."""
        return np.concatenate([part.masks(self.frame_shape, reduction(self.frame_shape)) for part in self.outlines])


def follow(
    blocks: Iterable[Greys],
    network: Network,
    *,
    fps: float | None = None,
    mirrored: bool = False,
    anterior_up: bool = False,
) -> Iterator[Stretch]:
    """A stretch for each block of grey frames (n, height, width), in time order. `fps` is the capture rate.

    The usual view has the anterior end at the bottom and the patient's left on the picture's right. `anterior_up` is
    that view turned by half a circle, and `mirrored` swaps left and right in either.
    """
    lookout, ruler = Lookout(network), Ruler()
    last, grainy = None, False
    with ThreadPoolExecutor(OUTLINER_THREADS, thread_name_prefix="outliner") as outliners:
        for block in (block for block in blocks if len(block)):
            frames = reduced(block, reduction(block.shape))
            if grainy := is_grainy(frames[0], was_grainy=grainy):
                frames = smoothed(frames)
            sightings = lookout.sight(moments(frames, fps, last), outliners)
            last = sightings[-1].moment
            midlines = ruler.midlines(sightings)[:, :: -1 if anterior_up else 1]
            yield _stretch(frames, block.shape[1:], sightings, midlines, mirrored=mirrored)


def _stretch(
    frames: Greys, frame_shape: tuple[int, ...], sightings: Sequence[Sighting], midlines: Complexes, *, mirrored: bool
) -> Stretch:
    """`frames` and `midlines` are at the reduced size, and `frame_shape` is the video's own."""
    factor = reduction(frame_shape)
    faults = np.concatenate([sighting.faults for sighting in sightings])
    faults[(faults == Fault.NONE) & leaves_frame(midlines, frames.shape[1:])] = Fault.OUT_OF_VIEW
    sides = np.zeros((2, len(frames), POSITIONS), np.float32)
    crops = np.zeros((len(frames), *PICTURE_SHAPE), np.uint8)
    greys = np.zeros((len(frames), STRIP_SHAPE[1]), np.float32)
    start = 0
    for sighting in sightings:
        run = slice(start, start + len(sighting.faults))
        if sighting.shot is not None:
            sides[:, run] = edges(sighting.outlines, midlines[run])
            crops[run] = pictures(frames[run], midlines[run], mirrored=mirrored)
            greys[run] = profiles(frames[run], midlines[run])
        start = run.stop
    scale = np.where(faults == Fault.NONE, np.float32(factor), np.float32(0))
    left_px, right_px = sides[:: -1 if mirrored else 1] * scale[:, None]
    length_px = np.abs(midlines[:, 1] - midlines[:, 0]).astype(np.float32) * scale
    midlines_px = np.where(midlines == 0, 0, midlines * factor + enlargement(factor).shift)
    outlines = [sighting.outlines for sighting in sightings]
    return Stretch(Glottis(left_px, right_px, length_px, faults), crops, greys, midlines_px, frame_shape, outlines)
