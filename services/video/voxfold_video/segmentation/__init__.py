"""Finding and outlining the glottis: `segment` for frames in no time order, and `follow` for a recording."""

from voxfold_video.segmentation.following import Stretch, follow
from voxfold_video.segmentation.network import Network, load_network
from voxfold_video.segmentation.stills import dice, segment

__all__ = ["Network", "Stretch", "dice", "follow", "load_network", "segment"]
