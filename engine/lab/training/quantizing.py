"""Rewrites the vessel network in 8-bit arithmetic, which processors do more than twice as fast."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from engine.arrays import Floats
from engine.field.flattening import LEVELS, ZERO
from engine.field.vessels import FOLD
from engine.lab.training.graphs import Graph
from engine.models import Network

LARGEST_WEIGHT = 63
"""Seven bits. With eight, processors without VNNI overflow, and stations would disagree."""
CHANNELS_FIRST, CHANNELS_LAST = [0, 3, 1, 2], [0, 2, 3, 1]

Levels = tuple[str, float, int]
"""A value's name, the size of one of its levels, and the level that stands for zero."""


def quantized(network: Network, examples: Sequence[Floats]) -> Network:
    """It takes `folded` levels, and gives log odds in the same levels, with the channels last."""
    model = onnx.load_from_string(network.graph)
    nodes, graph = model.graph.node, Graph()
    constants = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
    steps = _steps(model, examples)
    rectified = {node.input[0]: node.output[0] for node in nodes if node.op_type == "Relu"}
    values: dict[str, Levels] = {
        "planes": (graph.node("Transpose", "planes", perm=CHANNELS_FIRST), 1 / LEVELS, ZERO)
    }
    for node in nodes:
        source, name = values.get(node.input[0], ("", 0.0, 0)), rectified.get(node.output[0], node.output[0])
        step, zero = (steps[name], 0) if name in steps else (1 / LEVELS, ZERO)
        if node.op_type == "Conv":
            weights, bias = (constants[each] for each in node.input[1:])
            shape = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            if node.input[0] == "planes":
                weights, shape = _folded(weights), {"strides": [each // FOLD for each in shape["strides"]]}
            values[name] = _convolve(graph, source, weights, bias, (step, zero), shape), step, zero
        elif node.op_type == "Resize":
            values[name] = _doubled(graph, source[0]), *source[1:]
        elif node.op_type == "Add":
            terms = (
                part for each in node.input for part in (values[each][0], *_scale(graph, *values[each][1:]))
            )
            values[name] = (
                graph.node("QLinearAdd", *terms, *_scale(graph, step, 0), domain="com.microsoft"),
                step,
                0,
            )
    graph.node("Transpose", values[nodes[-1].output[0]][0], perm=CHANNELS_LAST)
    return graph.network(np.uint8, (None, None, len(examples[0]) * FOLD**2))


def _steps(model: onnx.ModelProto, examples: Sequence[Floats]) -> dict[str, float]:
    """The size of one level, for each value that is never negative. Clipping peaks gained nothing."""
    steps = {}
    for name in (node.output[0] for node in model.graph.node if node.op_type in ("Relu", "Add")):
        part = onnx.ModelProto.FromString(model.SerializeToString())
        part.graph.output[0].CopyFrom(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
        steps[name] = (
            max(float(each.max()) for each in map(Network(part.SerializeToString()), examples)) / 255
        )
    return steps


def _scale(graph: Graph, step: Any, zero: Any, kind: type = np.uint8) -> tuple[str, str]:
    return graph.constant(np.asarray(step, np.float32)), graph.constant(np.asarray(zero, kind))


def _convolve(
    graph: Graph,
    source: Levels,
    weights: Floats,
    bias: Floats,
    result: tuple[float, int],
    shape: dict[str, Any],
) -> str:
    """A result whose zero is level 0 is thereby rectified."""
    steps = np.abs(weights).max(axis=(1, 2, 3)).clip(1e-6) / LARGEST_WEIGHT
    return graph.node(
        "QLinearConv",
        source[0],
        *_scale(graph, *source[1:]),
        graph.constant(np.rint(weights / steps[:, None, None, None]).astype(np.int8)),
        *_scale(graph, steps, np.zeros(len(steps)), np.int8),
        *_scale(graph, *result),
        graph.constant(np.rint(bias / steps / source[1]).astype(np.int32)),
        **shape,
    )


def _folded(weights: Floats) -> Floats:
    """For an input whose squares of FOLD pixels a side have become channels."""
    outputs, inputs, side, _ = weights.shape
    squares = weights.reshape(outputs, inputs, side // FOLD, FOLD, side // FOLD, FOLD)
    return squares.transpose(0, 3, 5, 1, 2, 4).reshape(outputs, -1, side // FOLD, side // FOLD)


def _doubled(graph: Graph, value: str) -> str:
    """By copying whole pixels and rows. ONNX Runtime's Resize takes five times as long."""
    value, two = graph.node("Transpose", value, perm=CHANNELS_LAST), graph.constant(np.int64(2))
    for axis in (2, 1):
        length = graph.node("Gather", graph.node("Shape", value), graph.constant(np.int64(axis)))
        places = graph.node(
            "Range", graph.constant(np.int64(0)), graph.node("Mul", length, two), graph.constant(np.int64(1))
        )
        value = graph.node("Gather", value, graph.node("Div", places, two), axis=axis)
    return graph.node("Transpose", value, perm=CHANNELS_FIRST)
