"""The network. Its first layers treat every pitch alike, and its last ones judge the frame as a whole."""

import math

import torch
from torch import nn
from torch.nn.functional import conv2d, linear, max_pool2d, pad

from voxfold_audio.spans.features import BINS, BINS_PER_OCTAVE, WINDOWS
from voxfold_audio.spans.network import CANDIDATES, FIRST_BIN, KINDS
from voxfold_phonation.tuning import REFIT_WEIGHTS

MULTIPLES = (1 / 2, 2 / 3, 1, 3 / 2, 2, 5 / 2, 3, 7 / 2, 4, 5, 6, 7)
"""Of a candidate fundamental. Those between its partials show whether it is itself a partial."""
SHIFTS = [round(BINS_PER_OCTAVE * math.log2(multiple)) for multiple in MULTIPLES]
MARGIN = 100
CELLS = CANDIDATES // 2
"""A cell stands for two neighbouring candidates."""
BELOW, ABOVE = 2 * BINS_PER_OCTAVE - 8, 3 * BINS_PER_OCTAVE + 8
"""How much of the spectrum around the strongest candidate the last layers see."""
LINES, WIDTH, HIDDEN = 8, 32, REFIT_WEIGHTS
DILATIONS = (1, 2, 4, 8, 16)


class Layer(nn.Module):
    """A dense layer, or a convolution over frames and bins. Channels come last, which is quickest to train.

    The weights are a matrix, as the Muon optimiser needs.
    """

    def __init__(self, inputs, outputs, *kernel, dilation=1, scale=1.0):
        super().__init__()
        self.shape, self.dilation, size = (outputs, *kernel, inputs), dilation, inputs * math.prod(kernel)
        self.weight = nn.Parameter(torch.randn(outputs, size) * scale / math.sqrt(size))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, values):
        if len(self.shape) == 2:
            return linear(values, self.weight, self.bias)
        padding = self.shape[1] // 2 * self.dilation, self.shape[2] // 2
        images, weight = (each.permute(0, 3, 1, 2) for each in (values, self.weight.view(self.shape)))
        return conv2d(images, weight, self.bias, padding=padding, dilation=(self.dilation, 1)).permute(0, 2, 3, 1)


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.lines = nn.ModuleList([Layer(len(WINDOWS), 16, 3, 5, scale=1.4), Layer(16, LINES, 1, 3, scale=1.4)])
        self.series = Layer(LINES * len(SHIFTS), WIDTH, 1, 1, scale=1.4)
        self.early = Layer(WIDTH, WIDTH, 3, 1, scale=0.5)
        self.strongest = Layer(WIDTH, 2, 1, 1)
        self.interval = nn.Parameter(0.1 * torch.randn(2 * CANDIDATES, WIDTH))
        self.late = nn.ModuleList(
            Layer(WIDTH, WIDTH, *kernel, dilation=dilation, scale=0.5)
            for kernel, dilation in (((1, 3), 1), ((3, 1), 2), ((3, 1), 4))
        )
        self.around = Layer(len(WINDOWS) * (BELOW + ABOVE), 160)
        self.joined = Layer(160 + WIDTH, HIDDEN)
        self.course = nn.ModuleList(Layer(HIDDEN, HIDDEN, 3, 1, dilation=each, scale=0.5) for each in DILATIONS)
        self.kinds = Layer(HIDDEN, len(KINDS), scale=0.3)
        self.context = Layer(HIDDEN, WIDTH, scale=0.3)
        self.pitches = Layer(WIDTH, 6, 1, 1)

    def forward(self, features):
        """From features of shape (clips, frames, bins, windows): each frame's kinds and last layer, and each
        candidate as the single, the lower and the higher fundamental, and as the strongest."""
        lines = self.lines[1](self.lines[0](features).relu()).relu()
        lines = pad(lines, (0, 0, MARGIN, MARGIN)).reshape(features.shape[0], -1, BINS // 2 + MARGIN, 2 * LINES)
        sides = lines.split(LINES, dim=3)
        starts = (divmod(MARGIN + FIRST_BIN + shift, 2) for shift in SHIFTS)
        state = self.series(torch.cat([sides[side][:, :, cell : cell + CELLS] for cell, side in starts], dim=3))
        state = state + self.early(state.relu())
        strongest = self.strongest(state.relu()).flatten(2)
        best = strongest.argmax(dim=2, keepdim=True)
        state = state + nn.functional.embedding(2 * torch.arange(CELLS) + CANDIDATES - best, self.interval).to(
            state.dtype
        )
        for layer in self.late:
            state = state + layer(state.relu())
        wide = pad(features, (0, 0, BELOW - FIRST_BIN, FIRST_BIN + CANDIDATES + ABOVE - BINS), value=-1).flatten(2)
        around = self.around(wide.gather(2, len(WINDOWS) * best + torch.arange(self.around.shape[1]))).relu()
        pooled = max_pool2d(state.permute(0, 3, 1, 2), (1, CELLS)).permute(0, 2, 3, 1)
        hidden = self.joined(torch.cat([around.unsqueeze(2), pooled], dim=3))
        for layer in self.course:
            hidden = hidden + layer(hidden.relu())
        hidden = hidden.relu()
        pitches = self.pitches((state + self.context(hidden)).relu())
        pitches = pitches.reshape(features.shape[0], -1, CANDIDATES, 3).transpose(2, 3)
        return self.kinds(hidden)[:, :, 0], hidden[:, :, 0], pitches, strongest
