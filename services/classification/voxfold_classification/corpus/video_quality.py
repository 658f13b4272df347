"""The quality of a video, as Table 2.4 of Aichinger 2014 labels it, from a spreadsheet or from Anvil."""

import math
import re
from collections import defaultdict
from collections.abc import Collection
from typing import BinaryIO
from xml.etree import ElementTree

import numpy as np

from voxfold_classification.corpus.tiers import Mark, Tier
from voxfold_runtime.errors import InputError
from voxfold_runtime.sheet import Sheet, plain_name
from voxfold_runtime.sheet_words import UNKNOWN, word, words
from voxfold_runtime.text_file import read_text

MAX_BYTES = 32 * 2**20
_SEEN = ("not visible", "visible")
_DEGREE = ("absent", "mild", "severe")
_HIDING = ("absent", "hiding the vocal fold edges")
CRITERIA = {
    "A1": ("vocal fold edges", _SEEN),
    "A2": ("vocal fold vibration", _SEEN),
    "A3": ("anterior commissure", _SEEN),
    "A4": ("processus vocales", ("none visible", "one visible", "both visible")),
    "B1": ("blurring", _DEGREE),
    "B2": ("reduced contrast", _DEGREE),
    "B3": ("mucus on the vocal folds", (*_SEEN, "blurring the vocal fold edges", "connecting the vocal folds")),
    "B4": ("extraglottal mucus yarn artifact", ("absent", "present", "blurring the vocal fold edges")),
    "B5": ("false vocal fold artifact", _HIDING),
    "B6": ("aryepiglottic folds artifact", _HIDING),
}
"""Each criterion's name, and its classes from 0 up."""
_ACRONYMS = {
    plain_name(spelling): acronym
    for acronym, (name, _) in CRITERIA.items()
    for each in (name, name.replace("artifact", "artefact"), name.removesuffix(" artifact"))
    for spelling in (acronym, each, acronym + each, each + acronym)
}
COLUMNS = ("video", "start_s", "end_s", *_ACRONYMS)

VideoLabels = dict[str, Tier]
"""By acronym. A mark's text is its class's number."""


def is_usable(labels: VideoLabels, time_s: float) -> bool:
    """The rule of section 2.2.2. What is not labelled is 0: not visible, or absent."""
    at = defaultdict(int, {acronym: int(tier.at(time_s) or 0) for acronym, tier in labels.items()})
    visible = at["A2"] == 1 and (at["A3"] == 1 or at["A4"] >= 1)
    # Blurring and reduced contrast: neither severe, nor both mild.
    return visible and at["B1"] + at["B2"] < 2 and at["B3"] < 2 and not at["B4"] and not at["B5"]


def sheet_labels(sheet: Sheet, video: Collection[str] = ()) -> tuple[VideoLabels, list[str]]:
    """The labels, and the names of the columns that were passed over.

    A row without times holds throughout. Where there is a column "video", only the rows with one of these names count.
    """
    rows = list(range(len(sheet)))
    if "video" in sheet:
        named = words(sheet, "video")
        if not (rows := [row for row in rows if named[row] in set(map(word, video))]):
            raise InputError('No row names this video in the column "video". Give its file\'s name or its video_id.')
    unknown = [name for name in sheet.columns if plain_name(name) not in map(plain_name, COLUMNS)]
    timed = len(rows) > 1 or any(re.search("^(start|end|time)|frame", plain_name(name)) for name in sheet.columns)
    starts_s, ends_s = (
        np.nan_to_num(sheet.numbers(name), nan=default).tolist() if timed else [default] * len(sheet)
        for name, default in (("start_s", 0), ("end_s", math.inf))
    )
    marks = defaultdict(list)
    for column in sheet.columns:
        if acronym := _ACRONYMS.get(plain_name(column)):
            cells = words(sheet, column)
            for row in (row for row in rows if cells[row] not in UNKNOWN):
                if not (number := _class(acronym, cells[row])):
                    raise sheet.error(column, row, _no_class(acronym))
                marks[acronym].append(Mark(starts_s[row], ends_s[row], number))
    return _tiers(marks), unknown


def read_anvil(file: BinaryIO) -> tuple[VideoLabels, list[str]]:
    """The labels in the primary tracks, and the names that were passed over.

    A criterion is the name of an attribute, or of a track whose elements have one attribute. Times are the player's.
    """
    text = read_text(file, max_bytes=MAX_BYTES, save_as="an .anvil file")
    if "<!ENTITY" in text:
        raise InputError("The file declares XML entities, which Anvil never does. Save it again from Anvil.")
    try:
        tracks = ElementTree.fromstring(text.lstrip()).iter("track")
    except ElementTree.ParseError as error:
        raise InputError(
            f"The XML is damaged or cut off at line {error.position[0]}. Save it again from Anvil."
        ) from None
    marks, unknown = defaultdict(list), set()
    for track in tracks:
        track_name = track.get("name", "")
        of_track = _ACRONYMS.get(plain_name(track_name.rpartition(".")[2]))
        for element in track.findall("el") + track.findall("el-group/el"):
            where = f'Element {element.get("index", "")[:9]} of the track "{track_name[:40]}"'
            attributes = element.findall("attribute")
            if of_track and not attributes:
                raise InputError(f"{where} has no class. Give it one, or delete it.")
            for attribute in attributes:
                name, value = attribute.get("name", ""), attribute.text or ""
                if not (acronym := _ACRONYMS.get(plain_name(name)) or (len(attributes) == 1 and of_track)):
                    unknown.add(name)
                elif track.get("type", "primary") != "primary":
                    raise InputError(f"{where} takes its times from another track. Put the labels in a primary track.")
                elif not (number := _class(acronym, word(value))):
                    raise InputError(f'{where}: "{value[:40]}" {_no_class(acronym)}.')
                else:
                    marks[acronym].append(Mark(*_times(element, where), number))
    return _tiers(marks), sorted(unknown)


def _times(element: ElementTree.Element, where: str) -> tuple[float, float]:
    try:
        return float(element.get("start", "")), float(element.get("end", ""))
    except ValueError:
        raise InputError(f"{where} has no start and end in seconds. Save the file again from Anvil.") from None


def _class(acronym: str, cell: str) -> str | None:
    """The number of a class that is given by its number, its name, or both."""
    classes = CRITERIA[acronym][1]
    for number, name in enumerate(classes):
        spellings = [name, f"{name}{number}", f"{number}{name}"]
        if len(classes) == 2:
            spellings += ("true", "yes") if number else ("false", "no")
        if cell == str(number) or plain_name(cell) in map(plain_name, spellings):
            return str(number)
    return None


def _no_class(acronym: str) -> str:
    classes = ", ".join(f"{number} ({name})" for number, name in enumerate(CRITERIA[acronym][1]))
    return f"is no class of {acronym}. Write one of {classes}"


def _tiers(marks: dict[str, list[Mark]]) -> VideoLabels:
    if "A2" not in marks or not marks.keys() & {"A3", "A4"}:
        raise InputError(
            "The labels must say whether the vibration (A2) is visible, and the anterior commissure (A3) or the "
            "processus vocales (A4). Use those acronyms as their names."
        )
    return {acronym: Tier(acronym, each) for acronym, each in marks.items()}
