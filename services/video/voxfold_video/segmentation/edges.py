"""Sub-pixel edges of the two folds along the midline, from soft masks."""

import numpy as np

from voxfold_phonation.arrays import Complexes, Floats, kernel
from voxfold_video.glottis import POSITIONS
from voxfold_video.segmentation.inputs import Greys
from voxfold_video.segmentation.outlines import Outlines
from voxfold_video.segmentation.shadows import OPEN

# The middle of a gap much narrower than this is lost in noise, and is drawn to the midline.
FAINT_PX = 0.05


def edges(outlines: Outlines, midlines: Complexes) -> tuple[Floats, Floats]:
    """How far the gap reaches to each side of each frame's midline, shape (frames, POSITIONS).

    `midlines` has each frame's first and last point. With the first at the top of the picture, the first array is
    for the picture's right. Across the midline, the mask's sum is the gap's width and its centroid the gap's middle.
    """
    return _edges(outlines.soft, midlines - complex(outlines.left, outlines.top))


@kernel
def _edges(soft: Greys, midlines: Complexes) -> tuple[Floats, Floats]:
    right, left = np.zeros((len(soft), POSITIONS), np.float32), np.zeros((len(soft), POSITIONS), np.float32)
    for index in range(len(soft)):
        start, span = midlines[index, 0], midlines[index, 1] - midlines[index, 0]
        length = abs(span)
        cos, sin = span.real / length, span.imag / length
        # Strips are one pixel apart, as the mask's rows are, or the two would beat. Strip 1 is at the first point.
        widths, offsets = np.zeros(int(length) + 4), np.zeros(int(length) + 4)
        for y in range(soft.shape[1]):
            for x in range(soft.shape[2]):
                if soft[index, y, x]:
                    along = (x - start.real) * cos + (y - start.imag) * sin + 1
                    if 0 <= along < len(widths) - 1:
                        across = (x - start.real) * sin - (y - start.imag) * cos
                        strip, share = int(along), soft[index, y, x] / OPEN
                        onward = share * (along - strip)
                        widths[strip] += share - onward
                        widths[strip + 1] += onward
                        offsets[strip] += (share - onward) * across
                        offsets[strip + 1] += onward * across
        for position in range(POSITIONS):
            along = length * position / (POSITIONS - 1) + 1
            strip = int(along)
            width = widths[strip] + (along - strip) * (widths[strip + 1] - widths[strip])
            middle = (offsets[strip] + (along - strip) * (offsets[strip + 1] - offsets[strip])) / max(width, FAINT_PX)
            right[index, position], left[index, position] = width / 2 + middle, width / 2 - middle
    return right, left
