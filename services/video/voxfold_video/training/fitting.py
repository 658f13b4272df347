"""Fitting the two networks with PyTorch, and writing them as ONNX."""

import io
import warnings
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from voxfold_video.segmentation.inputs import LOCATOR_GRID
from voxfold_video.segmentation.network import INPUT, Graph, packed
from voxfold_video.training import unet
from voxfold_video.training.batches import Batches, locator_batches, outliner_batches
from voxfold_video.training.examples import Example, placed

MUON_RATE, MUON_DECAY = 0.02, 0.05
ADAM_RATE, ADAM_DECAY = 0.01, 0.01
WARM_UP_STEPS = 30
# The rates fall to 0 over this last share of the steps.
COOLING_SHARE = 0.7
# A cell that the locator misses cuts the mask, while a cell too many only costs time.
MISS_WEIGHT = 3.0
LOCATOR_WEIGHT = 10
CROSS_ENTROPY_WEIGHT = 2
# Added to both sides of Dice's ratio, so that an empty answer to an empty mask scores 1.
DICE_SMOOTHING = 2


def fit(videos: Sequence[Sequence[Example]], *, steps: int, seed: int, on_step: Callable[[], None]) -> bytes:
    """A model file's content. `on_step` is called after each of the `steps`, of which the locator takes a third."""
    # One thread wastes less than sharing such small work out, and makes a run repeatable.
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    locator = _trained(unet.locator(), locator_batches(videos, random), _locator_loss, steps // 3, on_step)
    graph = Graph(locator)
    videos = [[placed(example, graph) for example in video] for video in videos]
    batches = outliner_batches(videos, random)
    return packed(locator, _trained(unet.outliner(), batches, _outliner_loss, steps - steps // 3, on_step))


def _trained(
    model: unet.UNet,
    batches: Batches,
    loss: Callable[[Tensor, Tensor], Tensor],
    steps: int,
    on_step: Callable[[], None],
) -> bytes:
    """The trained network as ONNX. Muon takes the hidden filters, and AdamW the rest."""
    for parameter in model.parameters():
        if parameter.ndim == 4:
            parameter.data = parameter.data.contiguous(memory_format=torch.channels_last)
    hidden = {name: value for name, value in model.named_parameters() if value.ndim == 4 and "head" not in name}
    others = [value for name, value in model.named_parameters() if name not in hidden]
    # Muon takes matrices only, so it gets views that share the filters' memory.
    matrices = [value.detach().permute(0, 2, 3, 1).view(len(value), -1) for value in hidden.values()]
    optimisers = (
        torch.optim.Muon(matrices, MUON_RATE, weight_decay=MUON_DECAY),
        torch.optim.AdamW(others, ADAM_RATE, weight_decay=ADAM_DECAY, fused=True),
    )
    has_bfloat16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    for step, (inputs, targets) in enumerate(islice(batches, steps)):
        with torch.autocast("cpu", enabled=has_bfloat16):
            logits = model.pixels(model(torch.from_numpy(inputs).contiguous(memory_format=torch.channels_last)))
        model.zero_grad()
        torch.autograd.backward(loss(logits.float(), torch.from_numpy(targets)))
        for matrix, value in zip(matrices, hidden.values(), strict=True):
            assert value.grad is not None
            matrix.grad = value.grad.permute(0, 2, 3, 1).reshape(matrix.shape)
        pace = min((step + 1) / WARM_UP_STEPS, 1, (1 - step / steps) / COOLING_SHARE)
        for optimiser, rate in zip(optimisers, (MUON_RATE, ADAM_RATE), strict=True):
            optimiser.param_groups[0]["lr"] = pace * rate
            optimiser.step()
        on_step()
    return as_onnx(model)


def _locator_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return LOCATOR_WEIGHT * binary_cross_entropy_with_logits(logits, targets, pos_weight=torch.tensor(MISS_WEIGHT))


def _outliner_loss(logits: Tensor, targets: Tensor) -> Tensor:
    beliefs, pixels = logits.sigmoid(), (1, 2, 3)
    dice = (2 * (beliefs * targets).sum(pixels) + DICE_SMOOTHING) / ((beliefs + targets).sum(pixels) + DICE_SMOOTHING)
    return CROSS_ENTROPY_WEIGHT * binary_cross_entropy_with_logits(logits, targets) + (1 - dice.mean())


def as_onnx(model: unet.UNet) -> bytes:
    content = io.BytesIO()
    with warnings.catch_warnings():
        # The newer exporter needs another package, and writes the paths of the source files into the model.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            model.eval(),
            (torch.zeros(1, 1, *LOCATOR_GRID),),
            content,  # type: ignore[arg-type]
            dynamo=False,
            input_names=[INPUT],
            dynamic_axes={INPUT: {0: "count", 2: "height", 3: "width"}},
        )
    return content.getvalue()
