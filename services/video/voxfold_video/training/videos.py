"""Frames with masks, read from a folder for each video."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from voxfold_runtime.errors import SetupError
from voxfold_video.segmentation.inputs import Greys

MASK_SUFFIX = "_mask.png"
FRAME_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
HELD_OUT_EVERY = 5


@dataclass(frozen=True, eq=False)
class Video:
    name: str
    frames: list[Greys]
    masks: list[Greys]
    """255 in the glottis and 0 elsewhere."""


def read_videos(folder: Path) -> list[Video]:
    """Each folder under `folder` that holds NAME_mask.png beside NAME.png is one video."""
    if not folder.is_dir():
        raise SetupError(f"{folder} is not a folder.")
    masks: dict[Path, list[Path]] = {}
    for path in sorted(folder.rglob(f"[!.]*{MASK_SUFFIX}")):
        masks.setdefault(path.parent, []).append(path)
    if len(masks) < 2:
        raise SetupError(
            f"Training needs masks from at least two videos, to test on one that it has not seen, and {folder} has "
            f"{len(masks)}. Give each video a folder, with NAME{MASK_SUFFIX} beside each frame NAME.png."
        )
    videos = []
    for parent, paths in masks.items():
        pairs = [_read_pair(path) for path in paths]
        videos.append(Video(parent.name, [frame for frame, _ in pairs], [mask for _, mask in pairs]))
    return videos


def split(videos: Sequence[Video]) -> tuple[list[Video], list[Video]]:
    """The videos to train on, and the fifth that is held out: chosen by name, with its share of the long videos."""
    ordered = sorted(videos, key=lambda video: (len(video.frames), hashlib.sha256(video.name.encode()).digest()))
    return [video for index, video in enumerate(ordered) if index % HELD_OUT_EVERY], ordered[::HELD_OUT_EVERY]


def _read_pair(mask_path: Path) -> tuple[Greys, Greys]:
    stem = mask_path.name.removesuffix(MASK_SUFFIX)
    candidates = (mask_path.with_name(stem + case) for suffix in FRAME_SUFFIXES for case in (suffix, suffix.upper()))
    frame_path = next((path for path in candidates if path.is_file()), None)
    if frame_path is None:
        raise SetupError(f"{mask_path} has no frame: {stem}.png is missing beside it.")
    frame, mask = _read_grey(frame_path), _read_grey(mask_path)
    if frame.shape != mask.shape:
        raise SetupError(f"{mask_path} is not the size of its frame.")
    if frame.dtype != np.uint8:
        # Data of 10 or 12 bits often sits in 16-bit words, and the networks ignore the overall brightness.
        frame = np.asarray(cv2.convertScaleAbs(frame, alpha=255 / max(float(frame.max()), 1)), np.uint8)
    return frame, np.where(mask > mask.max() / 2, 255, 0).astype(np.uint8)


def _read_grey(path: Path) -> Greys:
    try:
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    except (OSError, cv2.error):
        image = None
    if image is None:
        raise SetupError(f"{path} cannot be read as an image.")
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image)
