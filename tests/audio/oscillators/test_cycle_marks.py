import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxfold_audio.oscillators.cycle_marks import cycle_marks
from voxfold_audio.oscillators.separation import separate
from voxfold_phonation.spans import Span, SpanKind
from voxfold_phonation.synthesis import Model, Voice, synthesise

RATE_HZ = 4_000
TIMES_S = np.arange(2_400) / RATE_HZ


def marked(samples, rate_hz, spans):
    return cycle_marks(samples, rate_hz, spans, separate(samples, rate_hz, spans))


def gliding_area(start_hz, glide):
    """A glottal area whose pitch drifts, its frequency track, and a function from times to its cycles."""

    def cycles(times_s):
        return start_hz * (times_s + glide * times_s**2 / 2)

    area = np.maximum(np.cos(2 * np.pi * cycles(TIMES_S)), 0) ** 2
    return area.astype(np.float32), start_hz * (1 + glide * TIMES_S[20::40]), cycles


def assert_one_mark_a_cycle(marks_s, cycles, tolerance):
    at = cycles(marks_s)
    assert np.all(np.diff(np.rint(at)) == 1)
    assert at[0] < 1.5
    assert at[-1] > cycles(TIMES_S[-1]) - 1.5
    assert np.abs(at - np.rint(at))[1:-1].max() < tolerance


@settings(max_examples=12, deadline=None, derandomize=True)
@given(start_hz=st.floats(90, 350), glide=st.floats(-0.3, 0.3), error=st.floats(-0.01, 0.01))
def test_marks_follow_a_drifting_pitch_with_none_doubled_or_dropped(start_hz, glide, error):
    area, track_hz, cycles = gliding_area(start_hz, glide)
    (marks,) = marked(area + 2, RATE_HZ, [Span(0, 0.6, SpanKind.REGULAR, track_hz * (1 + error))])
    assert_one_mark_a_cycle(marks.first_s, cycles, 0.08)
    assert len(marks.second_s) == 0
    assert marks.rel_rmse_db < -8


def test_both_oscillators_keep_their_own_marks_while_they_drift_apart():
    low, low_hz, low_cycles = gliding_area(190, -0.1)
    high, high_hz, high_cycles = gliding_area(245, 0.1)
    (marks,) = marked(low + 0.3 * high, RATE_HZ, [Span(0, 0.6, SpanKind.DIPLOPHONIC, low_hz, high_hz * 1.01)])
    assert_one_mark_a_cycle(marks.first_s, low_cycles, 0.08)
    assert_one_mark_a_cycle(marks.second_s, high_cycles, 0.1)


def test_a_vowel_gets_as_many_marks_as_it_has_cycles_in_each_span():
    recipe = Voice(model=Model.ADDITIVE, f1_hz=140, f2_hz=185, duration_s=1, onset_s=0.4, vibrato_percent=2)
    voice = synthesise(recipe, rate_hz=16_000)
    for marks in marked(voice.samples, voice.rate_hz, voice.spans):
        span = marks.span
        for marks_s, track_hz in ((marks.first_s, span.f1_track_hz), (marks.second_s, span.f2_track_hz)):
            cycles = track_hz.sum() * span.duration_s / len(span.times_s)
            assert len(marks_s) == pytest.approx(cycles, abs=1.2)
            assert np.all((marks_s >= span.start_s) & (marks_s < span.end_s))


@pytest.mark.parametrize(
    ("gain", "span", "reason"),
    [
        (1, Span(0, 0.6, SpanKind.IRREGULAR), "irregular"),
        (1, Span(0.1, 0.105, SpanKind.REGULAR, np.array([200.0])), "two cycles"),
        (1, Span(1, 2, SpanKind.REGULAR, np.array([200.0])), "two cycles"),
        (0, Span(0, 0.6, SpanKind.REGULAR, np.array([200.0])), "constant"),
    ],
)
def test_a_span_without_cycles_has_no_marks_and_a_reason(gain, span, reason):
    (marks,) = marked(gain * gliding_area(200, 0)[0], RATE_HZ, [span])
    assert (len(marks.first_s), len(marks.second_s), marks.rel_rmse_db) == (0, 0, None)
    assert reason in marks.reason
