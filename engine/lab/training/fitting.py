"""Trains an engine network with PyTorch, which nothing else needs."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from engine.arrays import Floats
from engine.models import Model
from engine.network.inference import Layer

Batch = tuple[Floats, ...]
"""Arrays of (example, row, column, channel): the inputs, then whatever the loss compares the outputs with."""


class Trainee:
    """The layers that `Network` runs, with batch normalization until they are exported."""

    def __init__(self, layers: Sequence[Layer], channels: int, seed: int) -> None:
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)
        self._layers = layers
        self._stages: Any = torch.nn.ModuleList()
        for i, layer in enumerate(layers):
            padding = (layer.side - layer.stride + 1) // 2
            stage = torch.nn.Sequential(
                torch.nn.Conv2d(channels, layer.channels, layer.side, layer.stride, padding)
            )
            if i < len(layers) - 1:
                stage.extend([torch.nn.BatchNorm2d(layer.channels), torch.nn.ReLU(inplace=True)])
            self._stages.append(stage)
            channels = layer.channels
        self._stages.to(memory_format=torch.channels_last)

    def forward(self, values: Any) -> Any:
        outputs: list[Any] = []
        for layer, stage in zip(self._layers, self._stages, strict=True):
            values = stage(values)
            if layer.joins is not None:
                joined = outputs[layer.joins]
                values = torch.nn.functional.interpolate(values, joined.shape[2:]) + joined
            outputs.append(values)
        return values

    def fit(
        self, title: str, draw: Callable[[], Batch], loss: Callable[..., Any], steps: int, rate: float
    ) -> None:
        optimizer = torch.optim.AdamW(self._stages.parameters(), rate, weight_decay=0.02, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps, pct_start=0.1)
        for _ in track(range(steps), title, console=Console(stderr=True)):
            inputs, *truth = (torch.from_numpy(array).permute(0, 3, 1, 2) for array in draw())
            optimizer.zero_grad()
            loss(self.forward(inputs), *truth).backward()
            optimizer.step()
            schedule.step()

    def export(self) -> Model:
        model: Model = {}
        for i, stage in enumerate(self._stages.eval()):
            folded = torch.nn.utils.fuse_conv_bn_eval(stage[0], stage[1]) if len(stage) > 1 else stage[0]
            model[f"weights{i}"] = np.array(folded.weight.detach().numpy(), order="C")
            model[f"bias{i}"] = np.array(folded.bias.detach().numpy())
        self._stages.train()
        return model
