"""Whether an audio file holds as much as its header declares.

FFmpeg silently reads less than was recorded when it holds less, and when it holds more. The part that is lost may hold
the finding.
"""

import io
import re
from enum import Enum, auto
from typing import BinaryIO

PLACEHOLDER_BYTES = 0x7FFF_0000
"""Recorders that never finish a header leave its lengths at zero or above this."""
TOLERANCE_BYTES = 64
MOST_CHUNKS = 100
WHOLE_FILE_FIELDS = {b"riff": slice(16, 24), b"FORMDS16": slice(8, 12)}
"""Where Wave64 and KayPENTAX files declare their size."""
TAG = re.compile(rb"ID3[\x02-\x04]\x00|TAG[ -~\x00]{20}|APETAGEX")
CHUNK_NAME = re.compile(rb"[A-Za-z_][A-Za-z0-9_ -]{3}")


class Length(Enum):
    AS_DECLARED = auto()
    CUT_OFF = auto()
    UNFINISHED = auto()
    """A WAV file whose sound goes on past the declared end."""


def check_length(file: BinaryIO) -> Length:
    size = file.seek(0, io.SEEK_END)
    header = _read(file, 0, 36)
    if header[:4] not in (b"RIFF", b"RF64") or header[8:12] != b"WAVE":
        field = next((header[place] for start, place in WHOLE_FILE_FIELDS.items() if header.startswith(start)), b"")
        return Length.CUT_OFF if size + TOLERANCE_BYTES < _number(field) < PLACEHOLDER_BYTES else Length.AS_DECLARED
    start = 12
    for _ in range(MOST_CHUNKS):
        chunk = _read(file, start, 8)
        start, declared = start + 8, _number(chunk[4:])
        if chunk.startswith(b"data"):
            return _after_sound(file, start, _number(header[28:]) if header.startswith(b"RF64") else declared, size)
        start += declared + declared % 2
    return Length.AS_DECLARED


def _after_sound(file: BinaryIO, start: int, declared: int, size: int) -> Length:
    end = start + declared
    if end > size + TOLERANCE_BYTES:
        return Length.CUT_OFF if declared < PLACEHOLDER_BYTES else Length.UNFINISHED
    if declared and size - end <= TOLERANCE_BYTES:
        return Length.AS_DECLARED
    for at in {end, end + declared % 2}:  # Some programs leave out the padding.
        rest = _read(file, at, 24)
        if TAG.match(rest) or (CHUNK_NAME.match(rest) and at + 8 + _number(rest[4:8]) <= size + 1):
            return Length.AS_DECLARED
    return Length.UNFINISHED


def _read(file: BinaryIO, start: int, count: int) -> bytes:
    file.seek(start)
    return file.read(count)


def _number(field: bytes) -> int:
    return int.from_bytes(field, "little")
