"""How well a model's masks agree with the masks of some videos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxfold_video.segmentation import Network, dice, segment
from voxfold_video.training.videos import Video


@dataclass(frozen=True)
class Scores:
    by_video: list[list[float]]
    """Each frame's Dice."""

    @property
    def frame_mean(self) -> float:
        return float(np.concatenate(self.by_video).mean())

    @property
    def video_mean(self) -> float:
        return float(np.mean([np.mean(video) for video in self.by_video]))

    def __str__(self) -> str:
        return (
            f"{self.frame_mean:.3f} over {sum(map(len, self.by_video))} frames, "
            f"and {self.video_mean:.3f} over their {len(self.by_video)} videos"
        )


def score(videos: Sequence[Video], network: Network) -> Scores:
    pairs = (zip(segment(video.frames, network), video.masks, strict=True) for video in videos)
    return Scores([[dice(found, true > 0) for found, true in video] for video in pairs])
