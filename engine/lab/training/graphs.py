"""Builds an ONNX graph, node by node."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from engine.models import Network

OPSET, FILE_FORMAT = 17, 8
"""Old enough for every ONNX Runtime that the project accepts."""


class Graph:
    """From the input "planes" to the last node's output. Methods return the name of the value they add."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [f"value{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def constant(self, values: ArrayLike) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(values), f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)

    def network(self, kind: type, shape: tuple[int | None, ...]) -> Network:
        """`shape` is the input's, with None for the picture's sides."""
        first, last = (
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), [1, *sides])
            for name, sides in (("planes", shape), (self._nodes[-1].output[0], (None, None, None)))
        )
        domains = sorted({node.domain for node in self._nodes})
        model = helper.make_model(
            helper.make_graph(self._nodes, "network", [first], [last], self._constants),
            ir_version=FILE_FORMAT,
            opset_imports=[helper.make_opsetid(domain, 1 if domain else OPSET) for domain in domains],
        )
        return Network(model.SerializeToString())
