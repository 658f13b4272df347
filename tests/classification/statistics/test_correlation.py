import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from voxfold_classification.statistics.correlation import correlate
from voxfold_phonation.errors import InputError


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(8, 60))
def test_the_coefficients_are_scipys_also_with_ties(seed, count):
    random = np.random.default_rng(seed)
    ratings = np.arange(count) % 4
    values = np.round(ratings + random.normal(size=count), 1)
    found = correlate(values, ratings)
    assert found.spearman.value == pytest.approx(stats.spearmanr(values, ratings).statistic)
    assert found.pearson.value == pytest.approx(stats.pearsonr(values, ratings).statistic)
    assert -1 <= found.spearman.low < found.spearman.value < found.spearman.high <= 1


def test_repeating_a_speakers_case_makes_the_interval_no_narrower():
    values, ratings = np.random.default_rng(0).normal(size=(2, 20))
    once = correlate(values, ratings).spearman
    often = correlate(np.repeat(values, 5), np.repeat(ratings, 5), speakers=np.repeat(np.arange(20), 5)).spearman
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_too_few_speakers_give_no_coefficient_and_unequal_lists_are_refused():
    assert correlate([1, 2, 3, 4, np.nan], [1, 2, 3, 4, 5]).spearman is None
    assert correlate([], []).cases == 0
    with pytest.raises(InputError, match="2 values for 3 cases"):
        correlate([1, 2], [1, 2, 3])
