"""PNG, TIFF, BMP and JPEG images, alone or as the frames in a ZIP."""

import lzma
import re
import struct
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath
from typing import IO, BinaryIO, NamedTuple, cast

import av
import numpy as np

from voxfold_runtime.errors import InputError
from voxfold_runtime.video import decoded, tiff
from voxfold_runtime.video.folders import frames_among
from voxfold_runtime.video.grey import Geometry, Grey, Levels, Picture, scale_into
from voxfold_runtime.video.source import NoRate, Source, check_count

MAX_IMAGE_BYTES = 256 * 2**20
CODECS = {"png": rb"\x89PNG", "tiff": rb"II\*\0|MM\0\*", "bmp": rb"BM", "mjpeg": rb"\xff\xd8\xff"}
"""FFmpeg's decoders, and how their files start."""
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    OverflowError,
)


class _Image(NamedTuple):
    codec: str
    frame: av.VideoFrame
    geometry: Geometry


def read_picture(file: BinaryIO) -> Grey:
    """One image as upright grey, of shape (height, width)."""
    file.seek(0)
    _, frame, geometry = _decode(file, "The image")
    levels = decoded.declared_levels(frame) or decoded.measured_levels([frame])
    brightness = Picture(decoded.Unpacker().pixels(frame), levels, geometry).upright()
    grey = np.empty(brightness.shape, np.uint8)
    scale_into(grey, brightness, levels)
    return grey


def open_source(file: BinaryIO) -> Source:
    with _zip_errors():
        archive = zipfile.ZipFile(file)
    entries = _frame_entries(archive)

    def decode(number: int) -> _Image:
        with _zip_errors(), archive.open(entries[number]) as image:
            return _decode(image, f"Image {number + 1} of {len(entries)}")

    @cache
    def word_levels() -> Levels:
        frames = (decode(number).frame for number in decoded.sampled(len(entries)))
        return decoded.measured_levels(frames)

    def pictures() -> Generator[Picture]:
        unpacker = decoded.Unpacker()
        for number in range(len(entries)):
            _, frame, geometry = decode(number)
            levels = decoded.declared_levels(frame) or word_levels()
            yield Picture(unpacker.pixels(frame), levels, geometry)

    return Source(decode(0).codec, NoRate("Images do not say at what rate they were captured."), pictures)


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except ZIP_ERRORS as error:
        raise InputError("The ZIP file is damaged, cut off or encrypted. Pack the images again.") from error


def _frame_entries(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    entries = {PurePosixPath(entry.filename.replace("\\", "/")): entry for entry in archive.infolist()}
    paths = frames_among(path for path in entries if not any(map(_is_set_aside, path.parent.parts)))
    if not paths:
        raise InputError("There are no PNG, TIFF, BMP or JPEG frames in the folder or ZIP file.")
    if len({path.parent for path in paths}) > 1:
        raise InputError("The ZIP file has images in several folders. Pack each recording on its own.")
    check_count(len(paths))
    return [entries[path] for path in paths]


def _is_set_aside(folder: str) -> bool:
    return folder.startswith(".") or folder.lower() in ("mask", "masks")


def _decode(file: IO[bytes], subject: str) -> _Image:
    """`subject` starts any message."""
    content = file.read(MAX_IMAGE_BYTES + 1)
    if len(content) > MAX_IMAGE_BYTES:
        raise InputError(f"{subject} is larger than {MAX_IMAGE_BYTES // 2**20} MB. Export it at a smaller size.")
    codec = next((codec for codec, start in CODECS.items() if re.match(start, content)), None)
    if codec is None:
        raise InputError(f"{subject} is not a PNG, TIFF, BMP or JPEG file. Export it as one.")
    decoder = cast(av.VideoCodecContext, av.CodecContext.create(codec, "r"))
    decoder.thread_count, decoder.options = 1, dict(decoded.DECODER_OPTIONS)
    try:
        content, geometry = tiff.stripped(content, subject) if codec == "tiff" else (content, None)
        (frame,) = decoder.decode(av.Packet(content)) + decoder.decode(None)
    except (av.FFmpegError, ValueError, struct.error) as error:
        raise InputError(f"{subject} is damaged, cut off, too large or of a rare kind. Export it as PNG.") from error
    # An interlaced PNG is only stored in passes; all its lines show one moment.
    return _Image(codec, frame, geometry or replace(decoded.geometry_of(frame), interlaced=False))
