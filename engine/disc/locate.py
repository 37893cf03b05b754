"""A first look at the whole field: where the disc is, which way the eye lies, and whether it is a retina.

A small network reads brightness together with the vessels' convergence, since glare and dirt outshine
the disc.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Bytes, Doubles, Floats
from engine.disc.shape import Circle, Landmarks
from engine.field.geometry import SIZE, Field
from engine.kernels import kernel
from engine.models import load_network

THUMBNAIL = SIZE // 4
"""A usual disc is then 18 pixels wide, which is enough to find it."""
CELL = 16
"""Working pixels for each of the network's outputs."""
HERE, OFFSET_X, OFFSET_Y, LOG_RADIUS, LOG_ERROR, NASAL_X, NASAL_Y, RETINA = range(8)
"""The output channels. HERE competes among all cells and "nowhere", whose log odds are zero. The last three
are averaged over the field."""
USUAL_RADIUS = 36.0
"""Of a disc in a 45° field."""
NEAR = 2
"""Cells on each side of the best one that vote with it."""
LIKELY_DISC, SURE_DISC = 0.3, 0.8
"""Chances. A likely disc is worth trying in a comparison, and only a sure one is shown or relied on."""
LARGEST_ERROR = 0.2
"""In radii: the most by which the network may expect to have missed a sure disc's center."""


@dataclass(frozen=True)
class Overview:
    landmarks: Landmarks
    retina: float
    """Log odds that the picture shows a retina."""


def locate_disc(field: Field, vessel_image: Bytes) -> Overview:
    return survey(thumbnail(field.image, vessel_image, field.mask))


def survey(small: Bytes) -> Overview:
    inputs = network_inputs(small)
    outputs = load_network("locator")(inputs)
    inside = cv2.resize(inputs[3], outputs.shape[1:], interpolation=cv2.INTER_AREA).ravel()
    across, down, retina = (outputs[NASAL_X:].reshape(3, -1) @ inside / max(inside.sum(), 1)).tolist()
    chance, votes = _poll(outputs)
    _, x, y, log_radius, log_error = votes.tolist()
    disc = Circle(x * CELL - 0.5, y * CELL - 0.5, USUAL_RADIUS * math.exp(max(-1.2, min(1.6, log_radius))))
    sure = chance >= SURE_DISC and log_error <= math.log(LARGEST_ERROR)
    return Overview(Landmarks(disc if chance >= LIKELY_DISC else None, sure, complex(across, down)), retina)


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
    """A thumbnail as planes, with its colors standardized within the field, and zero outside it."""
    inputs = np.zeros((4, THUMBNAIL, THUMBNAIL), np.float32)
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
                    inputs[channel, y, x] = (small[y, x, channel] - mean) * gain
                    inputs[2, y, x], inputs[3, y, x] = small[y, x, 2] / 64, 1
    return inputs


@kernel
def _poll(outputs: Floats) -> tuple[float, Doubles]:
    """The chance that the disc is about the best cell, and those cells' mean vote. Places are in cells."""
    side = outputs.shape[1]
    row = column = 0
    for y in range(side):
        for x in range(side):
            if outputs[HERE, y, x] > outputs[HERE, row, column]:
                row, column = y, x
    peak = outputs[HERE, row, column]
    near, everywhere, votes = 0.0, math.exp(-peak), np.zeros(NASAL_X)
    for y in range(side):
        for x in range(side):
            weight = math.exp(outputs[HERE, y, x] - peak)
            everywhere += weight
            if abs(y - row) <= NEAR and abs(x - column) <= NEAR:
                near += weight
                for channel in range(NASAL_X):
                    corner = x + 0.5 if channel == OFFSET_X else y + 0.5 if channel == OFFSET_Y else 0.0
                    votes[channel] += weight * (outputs[channel, y, x] + corner)
    for channel in range(NASAL_X):
        votes[channel] /= near
    return near / everywhere, votes
