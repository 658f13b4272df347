"""The two networks: small U-Nets (Ronneberger, Fischer and Brox 2015) that do no work at full resolution."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from torch import Tensor, nn
from torch.nn.functional import interpolate

from voxfold_video.segmentation.inputs import OUTLINER_PATCH


class UNet(nn.Module):
    """Logits for `outputs` (rows, columns) of each patch of `stride` pixels, a channel for each.

    The widths are multiples of 16, which is how ONNX Runtime blocks channels for AVX-512.
    """

    def __init__(
        self, stride: tuple[int, int], widths: Sequence[int], outputs: tuple[int, int], *, separable: bool
    ) -> None:
        super().__init__()
        block = partial(_Residual, separable=separable)
        self.outputs = outputs
        self.stem = nn.Sequential(_layer(1, widths[0], (stride[0] + 4, stride[1] + 4), stride, 2), block(widths[0]))
        self.downs = nn.ModuleList(nn.Sequential(_layer(a, b, 2, 2, 0), block(b)) for a, b in pairwise(widths))
        self.bottom = block(widths[-1])
        self.ups = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(widths))
        self.merges = nn.ModuleList(block(width) for width in widths[:-1])
        self.head = nn.Conv2d(widths[0], outputs[0] * outputs[1], 1)
        # The glottis is a small share of any picture.
        nn.init.constant_(self.head.get_parameter("bias"), -3)

    def forward(self, pictures: Tensor) -> Tensor:
        skips = [self.stem(pictures)]
        for down in self.downs:
            skips.append(down(skips[-1]))
        features = self.bottom(skips.pop())
        for up, merge in zip(reversed(self.ups), reversed(self.merges), strict=True):
            features = merge(skips.pop() + interpolate(up(features), scale_factor=2.0))
        patches: Tensor = self.head(features)
        return patches

    def pixels(self, patches: Tensor) -> Tensor:
        """The logits as a picture. This stays out of the model file, as ONNX Runtime is slow at it."""
        rows, columns = self.outputs
        count, _, height, width = patches.shape
        pixels = patches.reshape(count, rows, columns, height, width).permute(0, 3, 1, 4, 2)
        return pixels.reshape(count, 1, height * rows, width * columns)


def locator() -> UNet:
    return UNet((4, 4), (32, 48, 64, 64), (1, 1), separable=False)


def outliner() -> UNet:
    """It runs on every frame, so its filters are separable. An upright glottis needs more detail across than along."""
    return UNet(OUTLINER_PATCH, (16, 32, 64), OUTLINER_PATCH, separable=True)


class _Residual(nn.Module):
    def __init__(self, width: int, *, separable: bool) -> None:
        super().__init__()
        filters: list[nn.Module] = [nn.Conv2d(width, width, 3, padding=1, groups=width if separable else 1, bias=False)]
        if separable:
            filters += [nn.BatchNorm2d(width), nn.ReLU(), nn.Conv2d(width, width, 1, bias=False)]
        self.change = nn.Sequential(*filters, nn.BatchNorm2d(width))

    def forward(self, features: Tensor) -> Tensor:
        changed: Tensor = self.change(features) + features
        return changed.relu()


def _layer(
    inputs: int, outputs: int, size: int | tuple[int, int], stride: int | tuple[int, int], pad: int
) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, pad, bias=False), nn.BatchNorm2d(outputs), nn.ReLU())
