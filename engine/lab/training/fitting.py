"""Trains a network with PyTorch, which nothing else needs, and exports it as ONNX."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from engine.arrays import Floats
from engine.batch import in_order
from engine.lab.training.graphs import Graph
from engine.models import Network

Batch = tuple[Floats, ...]
"""Arrays of (example, channel, row, column): the inputs, then whatever the loss compares the outputs with."""


@dataclass(frozen=True)
class Layer:
    """A convolution of the previous layer's output. All but the last are rectified."""

    channels: int
    """ONNX Runtime works on sixteen at a time, so fewer cost as much."""
    side: int = 3
    stride: int = 1
    joins: int | None = None
    """An earlier layer to whose output this one's is added, enlarged to fit."""

    @property
    def padding(self) -> int:
        return (self.side - self.stride + 1) // 2


class Trainee:
    """A network's layers, with batch normalization until they are exported."""

    def __init__(self, layers: Sequence[Layer], channels: int, seed: int) -> None:
        torch.manual_seed(seed)
        cv2.setNumThreads(1)
        torch.set_flush_denormal(True)
        torch.set_num_threads(1)  # so that the result does not depend on the count of cores
        self._layers, self._channels = layers, channels
        self._stages: Any = torch.nn.ModuleList()
        for i, layer in enumerate(layers):
            last = i == len(layers) - 1
            stage = torch.nn.Sequential(
                torch.nn.Conv2d(channels, layer.channels, layer.side, layer.stride, layer.padding, bias=last)
            )
            if not last:
                stage.extend([torch.nn.BatchNorm2d(layer.channels), torch.nn.ReLU(inplace=True)])
            self._stages.append(stage)
            channels = layer.channels
        self._stages.to(memory_format=torch.channels_last)

    def forward(self, values: Any) -> Any:
        outputs: list[Any] = []
        values = values.contiguous(memory_format=torch.channels_last)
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
        self._stages.train()
        halves = bool(
            torch.cpu.get_capabilities().get("avx512_bf16")
        )  # a third quicker, where they are native
        optimizer = torch.optim.AdamW(self._stages.parameters(), rate, weight_decay=0.02, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps, pct_start=0.1)
        batches = in_order(lambda _: draw(), range(steps), workers=1)  # drawn ahead, on a second core
        for batch in track(batches, title, steps, console=Console(stderr=True)):
            inputs, *truth = map(torch.from_numpy, batch)
            optimizer.zero_grad()
            with torch.autocast("cpu", enabled=halves):
                outputs = self.forward(inputs)
            loss(outputs.float(), *truth).backward()
            optimizer.step()
            schedule.step()
        self._stages.eval()

    def weights(self) -> list[tuple[Floats, Floats]]:
        """Each layer's weights and bias, with its normalization folded in."""
        fuse = torch.nn.utils.fuse_conv_bn_eval
        folded = (fuse(*stage[:2]) if len(stage) > 1 else stage[0] for stage in self._stages.eval())
        return [(each.weight.detach().numpy(), each.bias.detach().numpy()) for each in folded]

    def export(self) -> Network:
        """It takes planes of any size whose sides are multiples of its coarsest stride."""
        graph = Graph()
        value, stride = "planes", 1
        outputs: list[tuple[str, int]] = []
        for layer, stage, folded in zip(self._layers, self._stages, self.weights(), strict=True):
            weights = map(graph.constant, folded)
            value = graph.node("Conv", value, *weights, strides=[layer.stride] * 2, pads=[layer.padding] * 4)
            value, stride = graph.node("Relu", value) if len(stage) > 1 else value, stride * layer.stride
            if layer.joins is not None:
                joined, finer = outputs[layer.joins]
                scales = graph.constant(np.array([1, 1, stride / finer, stride / finer], np.float32))
                repeat = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
                value, stride = (
                    graph.node("Add", graph.node("Resize", value, "", scales, **repeat), joined),
                    finer,
                )
            outputs.append((value, stride))
        return graph.network(np.float32, (self._channels, None, None))
