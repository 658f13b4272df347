"""Who was recorded, by the recording's own DICOM objects.

Only the patient and the time are copied out. The accession number and study UID are read for each report, so that
erasing the media erases them.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, BinaryIO

from voxfold_api.v1.gateway_pb2 import UploadHeader
from voxfold_api.v1.recording_pb2 import Patient, Recording
from voxfold_gateway import graph
from voxfold_runtime.blobs import Store
from voxfold_runtime.dicom.recognition import is_dicom, require_reader
from voxfold_runtime.errors import Code, InputError, RefusalError

if TYPE_CHECKING:
    from pydicom import Dataset

MEDIA_PARTS = (*graph.MAIN_PARTS, "speech")
OF_PATIENT_AND_STUDY = (
    "PatientName",
    "PatientBirthDate",
    "PatientSex",
    "StudyInstanceUID",
    "StudyDate",
    "StudyTime",
    "StudyID",
    "StudyDescription",
    "AccessionNumber",
    "ReferringPhysicianName",
)
"""What a report shares with the object that it was made from."""
_OF_IDENTITY = ("PatientID", "IssuerOfPatientID", "IssuerOfPatientIDQualifiersSequence", "SOPInstanceUID")
_OF_TIME = ("AcquisitionDateTime", "ContentDate", "ContentTime", "TimezoneOffsetFromUTC")
UNDECODABLE = "\N{REPLACEMENT CHARACTER}"


@dataclass(frozen=True, repr=False)
class Origin:
    """What an object says of its patient and its study."""

    attributes: "Dataset"

    def text(self, keyword: str) -> str:
        return _text(self.attributes, keyword)

    @property
    def patient(self) -> Patient:
        """Empty if the object names nobody, as it may."""
        if not (identifier := self.text("PatientID")):
            return Patient()
        qualifiers = self.attributes.get("IssuerOfPatientIDQualifiersSequence")
        universal = _text(qualifiers[0], "UniversalEntityID") if qualifiers else ""
        return Patient(identifier=identifier, issuer=self.text("IssuerOfPatientID") or universal)

    @property
    def recorded_at(self) -> datetime | None:
        """Only where the object gives its time zone. The gateway's own need not be the recorder's."""
        from pydicom.valuerep import DT

        content = self.text("ContentTime") and self.text("ContentDate") + self.text("ContentTime")
        stamp = self.text("AcquisitionDateTime") or content
        zoned = stamp if "+" in stamp or "-" in stamp else stamp + self.text("TimezoneOffsetFromUTC")
        with suppress(ValueError, OverflowError):
            if stamp[:12].isdigit() and len(stamp) >= 12 and (moment := DT(zoned)) and moment.tzinfo:
                return datetime.fromtimestamp(moment.timestamp(), UTC)
        return None

    @property
    def day(self) -> date | None:
        for keyword in ("AcquisitionDateTime", "ContentDate", "StudyDate"):
            with suppress(ValueError):
                return date.fromisoformat(self.text(keyword)[:8])
        return None


async def identify(store: Store, recording_id: str, header: UploadHeader) -> None:
    """Fill in the header's patient and time of recording from the DICOM parts. A contradiction is a RefusalError."""
    from voxfold_gateway.uploads.intake import check_header, normalised

    header.patient.CopyFrom(normalised(header.patient))
    if any(part.name == graph.RIG_RUN for part in header.parts):
        return
    try:
        origins = await asyncio.to_thread(_origins, store, recording_id, {part.name for part in header.parts})
    except InputError as error:
        raise RefusalError(Code.INVALID_ARGUMENT, str(error)) from None
    for origin in origins:
        if contradicts(header.patient, found := normalised(origin.patient)):
            raise RefusalError(
                Code.INVALID_ARGUMENT,
                "A DICOM object names another patient or issuer than the rest of the upload does. Check that the "
                "files are the right ones, or leave the patient out.",
            )
        if found.identifier:
            header.patient.MergeFrom(found)
        # A recorder's wrong clock is no reason to lose a recording.
        if not header.HasField("recorded_at") and (at := origin.recorded_at) and 0 < at.timestamp() <= time.time():
            header.recorded_at.FromDatetime(at)
    check_header(header)


def contradicts(stated: Patient, found: Patient) -> bool:
    pairs = ((stated.identifier, found.identifier), (stated.issuer, found.issuer))
    return any(one.strip() and other and one.strip() != other for one, other in pairs)


def read_origin(file: BinaryIO) -> Origin:
    require_reader()
    from voxfold_runtime.dicom.header import parsing, read_header

    header = read_header(file, (*OF_PATIENT_AND_STUDY, *_OF_IDENTITY, *_OF_TIME))
    header.refuse_if_no_recording()
    with parsing():
        patient = (origin := Origin(header.attributes)).patient
    if UNDECODABLE in patient.identifier + patient.issuer:
        raise InputError(
            "The DICOM patient ID is not in the object's own character set. Correct the recorder's setting."
        )
    return origin


def origin_of(store: Store, recording: Recording) -> Origin | None:
    """The study that a report belongs in. A recording that has been moved has left its object's patient and study."""
    origins = _origins(store, recording.id, {part.name for part in recording.parts} & set(graph.MAIN_PARTS))
    fitting = (each for each in origins if each.patient.identifier and not contradicts(recording.patient, each.patient))
    return next(fitting, None)


def _origins(store: Store, recording_id: str, parts: set[str]) -> list[Origin]:
    origins = []
    for part in filter(parts.__contains__, MEDIA_PARTS):
        with store.open_key(graph.media_key(recording_id, part)) as file:
            if is_dicom(file):
                origins.append(read_origin(file))
    return origins


def _text(attributes: "Dataset", keyword: str) -> str:
    from pydicom.multival import MultiValue

    value = attributes.get(keyword) or ""
    return ("\\".join(map(str, value)) if isinstance(value, MultiValue) else str(value)).strip(" \0")
