"""The musical interval between two frequencies."""

from dataclasses import dataclass
from math import log2

_NAMES = (
    "unison",
    "minor second",
    "major second",
    "minor third",
    "major third",
    "perfect fourth",
    "tritone",
    "perfect fifth",
    "minor sixth",
    "major sixth",
    "minor seventh",
    "major seventh",
)


@dataclass(frozen=True)
class Interval:
    """`ratio` is the higher frequency over the lower."""

    ratio: float

    @property
    def cents(self) -> float:
        return 1200 * log2(self.ratio)

    @property
    def name(self) -> str:
        """The nearest equal-tempered interval, such as "major third" or "octave and perfect fifth"."""
        octaves, semitones = divmod(round(self.cents / 100), len(_NAMES))
        if not octaves:
            return _NAMES[semitones]
        whole = "octave" if octaves == 1 else f"{octaves} octaves"
        return f"{whole} and {_NAMES[semitones]}" if semitones else whole
