"""A first look at the whole field: where the disc is, which eye it is, and whether it is a retina at all.

A small network reads brightness together with the vessels' convergence, since glare and dirt outshine
the disc.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Bytes, Doubles, Floats
from engine.capture.photograph import Side
from engine.disc.shape import Circle
from engine.field.geometry import SIZE, Field
from engine.kernels import kernel
from engine.network.inference import Layer, saved_network

THUMBNAIL = SIZE // 4
CELL = 16
"""Working pixels for each of the network's outputs."""
LAYERS = (
    Layer(16, side=4, stride=2),
    Layer(16, stride=2),
    Layer(32, stride=2),
    Layer(32),
    Layer(32, stride=2),
    Layer(32),
    Layer(32),
    Layer(32, side=1, joins=3),
    Layer(16, joins=1),
    Layer(16),
    Layer(16, side=1),
)
HERE, OFFSET_X, OFFSET_Y, LOG_RADIUS, RIGHT_EYE, RETINA = range(6)
"""The output channels. HERE competes among all cells and "nowhere", whose log odds are zero."""
USUAL_RADIUS = 36.0
NEAR = 2
"""Cells on each side of the best one that vote with it."""
SURE_OF_DISC = 0.4
SURE_OF_SIDE = 1.5
"""Log odds."""


@dataclass(frozen=True)
class Overview:
    disc: Circle | None
    side: Side
    retina: float
    """Log odds that the picture shows a retina."""


def locate_disc(field: Field, vessel_image: Bytes) -> Overview:
    return survey(thumbnail(field.image, vessel_image, field.mask))


def survey(small: Bytes) -> Overview:
    step = CELL * THUMBNAIL // SIZE
    outputs = saved_network("locator", LAYERS, THUMBNAIL)(network_inputs(small))
    return _read_outputs(outputs, small[step // 2 :: step, step // 2 :: step, 3])


def thumbnail(image: Bytes, vessel_image: Bytes, mask: Bytes) -> Bytes:
    """Four channels: green, red, the vessels' darkness, and the mask."""
    size = (THUMBNAIL, THUMBNAIL)
    colors = cv2.resize(image, size)
    vessels = cv2.resize(cv2.resize(vessel_image, None, fx=0.5, fy=0.5), size)
    return np.asarray(
        cv2.merge([colors[..., 1], colors[..., 2], cv2.bitwise_not(vessels), cv2.resize(mask, size)]),
        np.uint8,
    )


@kernel
def network_inputs(small: Bytes) -> Floats:
    """A thumbnail with its colors standardized within the field, and zero outside it."""
    inputs = np.zeros(small.shape, np.float32)
    for channel in range(2):
        count, total, squares = 1, 0, 0
        for y in range(THUMBNAIL):
            for x in range(THUMBNAIL):
                inside = int(small[y, x, 3] == 255)
                level = inside * int(np.int64(small[y, x, channel]))
                count, total, squares = count + inside, total + level, squares + level * level
        mean = total / count
        gain = 1 / np.sqrt(squares / count - mean * mean + 4)
        for y in range(THUMBNAIL):
            for x in range(THUMBNAIL):
                if small[y, x, 3] == 255:
                    inputs[y, x, channel] = (small[y, x, channel] - mean) * gain
                    inputs[y, x, 2], inputs[y, x, 3] = small[y, x, 2] / 64, 1
    return inputs


@kernel
def _poll(outputs: Floats) -> tuple[float, Doubles]:
    """The chance that the disc is about the best cell, and those cells' mean vote. Places are in cells."""
    side = len(outputs)
    row = column = 0
    for y in range(side):
        for x in range(side):
            if outputs[y, x, HERE] > outputs[row, column, HERE]:
                row, column = y, x
    peak = outputs[row, column, HERE]
    near, everywhere, votes = 0.0, math.exp(-peak), np.zeros(RETINA)
    for y in range(side):
        for x in range(side):
            weight = math.exp(outputs[y, x, HERE] - peak)
            everywhere += weight
            if abs(y - row) <= NEAR and abs(x - column) <= NEAR:
                near += weight
                for channel in range(RETINA):
                    corner = x + 0.5 if channel == OFFSET_X else y + 0.5 if channel == OFFSET_Y else 0.0
                    votes[channel] += weight * (outputs[y, x, channel] + corner)
    for channel in range(RETINA):
        votes[channel] /= near
    return near / everywhere, votes


def _read_outputs(outputs: Floats, inside: Bytes) -> Overview:
    confidence, votes = _poll(outputs)
    retina = cv2.mean(outputs[..., RETINA], inside)[0]
    if confidence < SURE_OF_DISC:
        return Overview(None, Side.UNKNOWN, retina)
    _, x, y, log_radius, right = votes.tolist()
    disc = Circle(x * CELL - 0.5, y * CELL - 0.5, USUAL_RADIUS * math.exp(max(-1, min(1, log_radius))))
    side = Side.RIGHT if right >= SURE_OF_SIDE else Side.LEFT if right <= -SURE_OF_SIDE else Side.UNKNOWN
    return Overview(disc, side, retina)
