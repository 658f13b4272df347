"""Which trials a recording's measures rest on, and why the others are not counted."""

from collections.abc import Sequence
from dataclasses import replace

from voxfold_audio.recording.sound import Sound
from voxfold_audio.trials import speakers
from voxfold_audio.trials.measuring import BREATH, Measured
from voxfold_audio.vowel.held import SHORTEST_S
from voxfold_phonation.spans import total_s
from voxfold_phonation.tasks import NAMES, Task

OTHERS_SPEECH = "The speech differs so much from the vowel that it may be someone else's."
APART = {
    Task.A: "Unlike the /a/ with the lowest CPPS, so perhaps another person's. The verdict heeds it.",
    Task.OTHER_VOWEL: "The measures and their ranges are for /a/.",
    Task.GLIDE: "The measures and their ranges are for a steady pitch.",
    Task.OTHER: "No vowel and no speech.",
    Task.EGG: "No microphone's sound.",
}


def measured_trials(trials: Sequence[Measured]) -> list[Measured]:
    """Those of the best task that the recording has, and any other that the user wants."""
    usable = [each for each in trials if each.trial.wanted is not False and each.trial.spans]
    usable = [each for each in usable if not each.trial.may_be_breath]
    lasting = [each for each in usable if total_s(each.trial.spans) >= SHORTEST_S or each.trial.wanted] or usable
    best = min((each.trial.task for each in lasting), key=list(Task).index, default=None)
    return [
        each
        for each in lasting
        if each.trial.task is best or (each.trial.wanted and each.trial.task is not Task.SPEECH)
    ]


def hoarsest_voice(sound: Sound, measured: Sequence[Measured]) -> list[Measured]:
    """All but the clear vowels that are unlike the hoarsest, as an examiner's would be. The user's word overrules."""
    vowels = [each for each in measured if each.trial.task is Task.A and each.measures.cpps_db is not None]
    worst = min(vowels, key=lambda each: each.measures.cpps_db or 0, default=None)
    apart = [each for each in vowels if worst and not each.trial.wanted and speakers.is_anothers(sound, each, worst)]
    return [each for each in measured if each not in apart]


def own_speech(sound: Sound, trials: Sequence[Measured], vowels: Sequence[Measured]) -> list[Measured]:
    """The speech that may be taken for that of the vowels' speaker."""
    speech = [each for each in trials if each.trial.task is Task.SPEECH and each.trial.wanted is not False]
    own = speakers.spoken_by(sound, [each for each in speech if not each.trial.wanted], vowels) if vowels else speech
    return [each for each in speech if each.trial.wanted or each in own]


def with_reasons(
    trials: Sequence[Measured], measured: Sequence[Measured], spoken: Sequence[Measured], why_no_avqi: str
) -> list[Measured]:
    """Speech counts if the AVQI, or else the measures, rest on it."""

    def why_not(each: Measured) -> str:
        if each.trial.wanted is False:
            return "Left out by the user."
        if each in measured:
            return ""
        if each.trial.task is Task.SPEECH:
            return why_no_avqi if each in spoken else OTHERS_SPEECH
        if each.trial.may_be_breath:
            return BREATH
        if total_s(each.trial.spans) < SHORTEST_S:
            return "It holds too little phonation."
        return APART[each.trial.task] if measured else "Only speech goes into the AVQI. The verdict heeds it."

    return [replace(each, why_not_counted=why_not(each), own_speech=each in spoken) for each in trials]


def remarks(measured: Sequence[Measured], leading: Sequence[Measured]) -> list[str]:
    found = []
    if len(leading) < len(measured):
        times = ", ".join(f"{each.trial.start_s:.1f} to {each.trial.end_s:.1f} s" for each in leading[:3])
        found.append(
            "The vowels differ so much that they may come from two people. The worse decides, and the measures are "
            f"of the voice with the lower CPPS ({times}). Leave out any trial that is not the patient's."
        )
    tasks = {each.trial.task for each in measured}
    if Task.EGG in tasks:
        found.append(
            "This is an electroglottograph's trace (EGG). It gives f0 and the contact quotient only. If it is a "
            "voice after all, state its task."
        )
    elif tasks and Task.A not in tasks:
        what = NAMES[min(tasks, key=list(Task).index)]
        found.append(f"No held /a/ was found, so the measures are those of the {what}, whoever made it.")
    for each in leading:
        if tremor := each.tremor:
            in_pitch = [f"{tremor.extent_cents:.0f} cents in pitch"] if tremor.extent_cents else []
            in_level = [f"{tremor.extent_db:.1f} dB in level"] if tremor.extent_db else []
            found.append(
                f"The vowel from {each.trial.start_s:.1f} s swings {'regularly' if tremor.regular else 'unevenly'} at "
                f"{tremor.rate_hz:.1f} Hz, by {' and '.join(in_pitch + in_level)} to each side. Unless this is a "
                "singer's vibrato, it is a tremor."
            )
    return found
