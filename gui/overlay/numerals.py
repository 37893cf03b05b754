"""Numbers as strokes. Qt's text needs an application, a platform plugin and a font; these need nothing."""

import functools

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath

HEIGHT = 10
ADVANCE = 8

# In a cell 6 wide and HEIGHT tall: a start point, then lines (x, y) and curves (control x, y, end x, y).
STROKES: dict[str, list[tuple[float, ...]]] = {
    "0": [(3, 0), (6, 0, 6, 5), (6, 10, 3, 10), (0, 10, 0, 5), (0, 0, 3, 0)],
    "1": [(1, 2), (4, 0), (4, 10)],
    "2": [(0, 2), (0.6, 0, 3, 0), (7.5, 0.5, 4.6, 5), (0, 10), (6, 10)],
    "3": [(0.3, 1), (5.6, -1.5, 5.6, 2.4), (5.6, 4.8, 2.4, 4.8), (6, 4.8, 6, 7.4), (6, 11.5, 0, 9)],
    "4": [(4.6, 10), (4.6, 0), (0, 7.3), (6.3, 7.3)],
    "5": [(5.5, 0), (1, 0), (0.5, 4.6), (6, 2.6, 6, 7), (6, 11.6, 0, 9)],
    "6": [(5, 0), (0, 0, 0, 6.5), (0, 10, 3, 10), (6, 10, 6, 7), (6, 4, 3, 4), (0.6, 4, 0, 6.5)],
    "7": [(0, 0), (6, 0), (2, 10)],
    "8": [
        *((3, 4.6), (6, 5, 6, 7.4), (6, 10, 3, 10), (0, 10, 0, 7.4), (0, 5, 3, 4.6)),
        *((5.5, 4.2, 5.5, 2.3), (5.5, 0, 3, 0), (0.5, 0, 0.5, 2.3), (0.5, 4.2, 3, 4.6)),
    ],
    "9": [(1, 10), (6, 10, 6, 3.5), (6, 0, 3, 0), (0, 0, 0, 3), (0, 6, 3, 6), (5.4, 6, 6, 3.5)],
}


@functools.cache
def _points(number: int) -> list[list[list[QPointF]]]:
    return [
        [
            [QPointF(x + place * ADVANCE, y) for x, y in zip(step[::2], step[1::2], strict=True)]
            for step in STROKES[digit]
        ]
        for place, digit in enumerate(str(number))
    ]


def numeral(number: int) -> QPainterPath:
    """The number's strokes, HEIGHT tall, with the top left corner at the origin."""
    path = QPainterPath()
    for (start,), *steps in _points(number):
        path.moveTo(start)
        for step in steps:
            if len(step) == 1:
                path.lineTo(step[0])
            else:
                path.quadTo(step[0], step[1])
    return path
