"""The glottis through a recording, block by block."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from voxfold_phonation.arrays import Bools, Complexes
from voxfold_video.glottis import POSITIONS, Fault, Glottis
from voxfold_video.segmentation.camera import Pose
from voxfold_video.segmentation.edges import edges
from voxfold_video.segmentation.inputs import Greys, reduced, reduction
from voxfold_video.segmentation.moments import moments
from voxfold_video.segmentation.network import Network
from voxfold_video.segmentation.outlines import OPEN, Outlines
from voxfold_video.segmentation.pictures import PICTURE_SHAPE, pictures
from voxfold_video.segmentation.sightings import Lookout, Shot, Sighting

# The midline is fitted again after this many moments, so that even the first fit has seen whole cycles.
MOMENTS_A_FIT = 4


@dataclass(frozen=True, eq=False)
class Stretch:
    """What was found in one block of frames."""

    glottis: Glottis
    pictures: Greys
    """Shape (frames, *PICTURE_SHAPE): the folds, posterior end up and the patient's left on the right."""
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
    lookout, ruler = Lookout(network), _Ruler()
    for block in blocks:
        if not len(block):
            continue
        factor = reduction(block.shape)
        frames = reduced(block, factor)
        sightings = [lookout.sight(moment) for moment in moments(frames, fps)]
        midlines = ruler.midlines(sightings)[:, :: -1 if anterior_up else 1]
        faults = np.concatenate([sighting.faults for sighting in sightings])
        sides = np.zeros((2, len(frames), POSITIONS), np.float32)
        crops = np.zeros((len(frames), *PICTURE_SHAPE), np.uint8)
        start = 0
        for sighting in sightings:
            run = slice(start, start + len(sighting.faults))
            if sighting.shot is not None:
                sides[:, run] = edges(sighting.outlines, midlines[run])
                crops[run] = pictures(frames[run], midlines[run], mirrored=mirrored)
            start = run.stop
        scale = np.where(faults == Fault.NONE, np.float32(factor), np.float32(0))
        left_px, right_px = sides[:: -1 if mirrored else 1] * scale[:, None]
        length_px = np.abs(midlines[:, 1] - midlines[:, 0]).astype(np.float32) * scale
        midlines_px = np.where(midlines == 0, 0, (midlines + 0.5 + 0.5j) * factor - 0.5 - 0.5j)
        outlines = [sighting.outlines for sighting in sightings]
        yield Stretch(Glottis(left_px, right_px, length_px, faults), crops, midlines_px, block.shape[1:], outlines)


class _Ruler:
    """Gives each frame a midline, gliding from one fit to the next and from one pose to the next."""

    def __init__(self) -> None:
        self._shot: Shot | None = None
        self._ends: Complexes | None = None
        self._last_pose: tuple[float, Pose] | None = None

    def midlines(self, sightings: Sequence[Sighting]) -> Complexes:
        """Shape (frames, 2): the upper and lower end in each frame."""
        found = []
        for shot, group in groupby(sightings, lambda sighting: sighting.shot):
            run = list(group)
            if shot is not self._shot:
                self._shot, self._ends, self._last_pose = shot, None, None
            if shot is None:
                found.append(np.zeros((sum(len(sighting.faults) for sighting in run), 2), np.complex128))
                continue
            fits = [self._fit(shot, run[at : at + MOMENTS_A_FIT]) for at in range(0, len(run), MOMENTS_A_FIT)]
            turns, shifts = self._poses(run).T
            found.append(np.concatenate(fits) * turns[:, None] + shifts[:, None])
        return np.concatenate(found)

    def _fit(self, shot: Shot, sightings: Sequence[Sighting]) -> Complexes:
        for sighting in sightings:
            usable, outlines = sighting.faults == Fault.NONE, sighting.outlines
            mean = outlines.soft[usable].sum(axis=0, dtype=np.uint16) / np.float32(OPEN * len(usable))
            shot.openness.add(mean, sighting.pose.inverse().after(Pose(1, complex(outlines.left, outlines.top))))
        ends = shot.openness.midline(shot.rough)
        before, self._ends = ends if self._ends is None else self._ends, ends
        return np.linspace(before, ends, sum(len(sighting.faults) for sighting in sightings) + 1)[1:]

    def _poses(self, sightings: Sequence[Sighting]) -> Complexes:
        """Each frame's turn and shift."""
        counts = np.array([len(sighting.faults) for sighting in sightings])
        knots = list(zip(counts.cumsum() - (counts + 1) / 2, (sighting.pose for sighting in sightings), strict=True))
        if self._last_pose is not None:
            knots.insert(0, self._last_pose)
        self._last_pose = knots[-1][0] - counts.sum(), knots[-1][1]
        times = np.array([time for time, _ in knots])
        poses = np.array([(pose.turn, pose.shift) for _, pose in knots], np.complex128)
        frames = np.arange(counts.sum())
        if len(knots) == 1:
            return poses.repeat(len(frames), axis=0)
        # Past the first and last pose, the camera goes on as it was going.
        knot = np.clip(np.searchsorted(times, frames) - 1, 0, len(knots) - 2)
        share = np.clip((frames - times[knot]) / (times[knot + 1] - times[knot]), -1, 2)
        return np.asarray(poses[knot] + share[:, None] * (poses[knot + 1] - poses[knot]))
