import numpy as np
import pytest

from tests.video.segmentation.scenes import filmed, larynx, tissue
from voxfold_video.segmentation import dice, load_network, segment


def test_dice_is_twice_the_overlap_over_the_areas_and_empty_masks_agree():
    first, second, empty = np.arange(10) < 6, np.arange(10) >= 4, np.zeros(10, bool)
    assert [dice(first, second), dice(first, empty), dice(empty, empty)] == pytest.approx([1 / 3, 0, 1])


def test_frames_of_any_size_get_their_own_masks_whatever_is_beside_them():
    wide, narrow = larynx([7, 2], [6, 2])
    truths = [frame < (tissue() + 20) / 2 for frame in (wide, narrow)]
    wide, narrow = filmed([wide, narrow])
    frames = [wide, narrow[11:, 30:161], wide.repeat(4, 0).repeat(4, 1)[:-1], np.zeros((1, 1), np.uint8)]
    truths = [truths[0], truths[1][11:, 30:161], truths[0].repeat(4, 0).repeat(4, 1)[:-1], np.zeros((1, 1), bool)]
    masks = segment(frames, load_network())
    assert min(map(dice, masks, truths)) > 0.85
    assert all(map(np.array_equal, masks, segment(frames[::-1], load_network())[::-1]))


def test_a_closed_glottis_has_an_empty_mask():
    assert not segment(filmed(larynx([0], [0])), load_network())[0].any()
