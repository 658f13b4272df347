"""Each frame's midline, gliding from one fit to the next and from one pose of the camera to the next."""

from collections.abc import Sequence
from itertools import accumulate, groupby

import numpy as np

from voxfold_phonation.arrays import Complexes
from voxfold_video.glottis import Fault
from voxfold_video.segmentation.camera import Pose
from voxfold_video.segmentation.shadows import OPEN
from voxfold_video.segmentation.sightings import Shot, Sighting

# The midline is fitted again after this many moments, so that even the first fit has seen whole cycles.
MOMENTS_A_FIT = 4


class Ruler:
    """Takes the sightings of one recording, in order."""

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
            jolts = zip(accumulate(int(sighting.moment.jolted) for sighting in run), run, strict=True)
            glides = ([sighting for _, sighting in glide] for _, glide in groupby(jolts, lambda pair: pair[0]))
            turns, shifts = np.concatenate([self._poses(glide) for glide in glides]).T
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
        if self._last_pose is not None and not sightings[0].moment.jolted:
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
