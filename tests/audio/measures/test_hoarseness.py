import math

import pytest

from voxfold_audio.measures.hoarseness import irregularity_feature, noise_feature


def test_the_published_population_means_lie_at_the_middle_of_the_diagram():
    assert irregularity_feature(1 - 10**-1.614, 10**-0.374, 10**0.757) == pytest.approx(5)
    assert noise_feature(0.695) == pytest.approx(1.5)


def test_one_standard_deviation_in_every_part_moves_the_coordinates_as_published():
    moved = irregularity_feature(1 - 10 ** (0.574 - 1.614), 10 ** (0.645 - 0.374), 10 ** (0.368 + 0.757))
    assert moved == pytest.approx(5 + math.sqrt(3))
    assert noise_feature(0.695 - 0.242) == pytest.approx(2.5)


def test_an_exactly_periodic_signal_has_a_finite_irregularity():
    assert math.isfinite(irregularity_feature(1.0, 0.0, 0.0))
