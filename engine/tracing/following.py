"""Follows vessels from window to window until a stopping rule holds: Han et al., sections II-A to II-D."""

from typing import NamedTuple

from engine.arrays import Bytes, Doubles, Indices
from engine.kernels import kernel, subkernel
from engine.tracing.ownership import (
    Owners,
    first_other_owner,
    meeting_point,
    narrowest,
    owner_at,
    repaint,
    vessel_length,
)
from engine.tracing.records import NOBODY, Records
from engine.tracing.seeds import center_seed, gray_at, span_across
from engine.tracing.splines import connection, heading
from engine.tracing.window import FAINTEST, GAP, SMALLEST_HALF, cross_sections, half_side

FORWARD, STRAIGHT = 0.35, 0.85
"""Cosines of the sharpest turn in one step, and in a step across a gap."""
CONNECTED = 0.2
"""Eq. 9's threshold."""
FARTHEST_JOINT = 30
"""Pixels. No window reaches a centerline farther away."""
SHORTEST = 9.0
"""Pixels. Anything shorter is a speck or a bulge."""
ALONG_EDGE, SURELY_VESSEL = 4, 40
"""A trace that stays on a known edge for this many points, lighter than this gray level, is that edge."""


class Work(NamedTuple):
    """One image's tracing in progress."""

    image: Bytes
    owners: Owners
    known_edges: Bytes
    """1 near the field's rim and the disc's edge."""
    points: Records
    """The control points of all vessels, one vessel after another."""
    bounds: Indices
    """Vessel v has points[bounds[v - 1] : bounds[v]]."""
    joints: Records
    """Two for each vessel: where its ends meet others. `width` is the size of the cross sections, or zero."""
    pending: Records
    """A stack of cross sections seen beside the way, which start vessels of their own."""
    pending_count: Indices
    edge: Indices
    sections: Records


@subkernel
def _put(records: Records, index: int, x: float, y: float, width: float) -> None:
    records[index].x, records[index].y, records[index].width = x, y, width


@subkernel
def _choose_section(
    image: Bytes, sections: Records, count: int, x: float, y: float, dx: float, dy: float
) -> int:
    """The cross section that best continues the heading without leaving the vessel, or -1."""
    best, best_merit = -1, -1.0
    for i in range(count):
        section = sections[i]
        ahead = section.dx * dx + section.dy * dy if dx or dy else 1.0
        between = gray_at(image, (x + section.x) / 2, (y + section.y) / 2)
        merit = ahead - 0.3 * (section.gray + between) / 255
        if ahead > FORWARD and (between < FAINTEST or ahead > STRAIGHT) and merit > best_merit:
            best, best_merit = i, merit
    return best


@subkernel
def _branch_size(work: Work, vessel: int, last: int, other_width: float) -> float:
    """The size of the cross sections at a joint. The lesser counts double; a faint or short one less."""
    first, points = max(work.bounds[vessel - 1], last - 5), work.points
    darkness = 0.0
    for i in range(first, last + 1):
        darkness += (1 - gray_at(work.image, points[i].x, points[i].y) / 255) / 6
    width = narrowest(points, first, last + 1)
    return (width + other_width + min(width, other_width)) * darkness


@subkernel
def _connect(work: Work, vessel: int, last: int, count: int, dx: float, dy: float, joint: int) -> int:
    """Eq. 9: join the traced vessel in the window that connects best. Returns the new last point."""
    points, x, y = work.points, work.points[last].x, work.points[last].y
    best, lead = CONNECTED, points[last].window / 3
    for i in range(count):
        section = work.sections[i]
        other = first_other_owner(work.owners, vessel, x, y, section.x, section.y)
        if other != NOBODY and section.dx * dx + section.dy * dy > 0:
            first, end = work.bounds[other - 1], work.bounds[other]
            u, v, width = meeting_point(points, first, end, x + lead * dx, y + lead * dy)
            measure = connection(work.image, x, y, dx, dy, u, v)
            if measure > best and (u - x) ** 2 + (v - y) ** 2 < FARTHEST_JOINT**2:
                best = measure
                _put(points, last + 1, u, v, points[last].width)
                size = _branch_size(work, vessel, last, width)
                _put(work.joints, joint, u, v, size if width else 0.0)
    points[last + 1].window = 0
    return last + (best > CONNECTED)


@subkernel
def _step(work: Work, vessel: int, last: int, count: int, chosen: int) -> None:
    """Move to the chosen cross section, centered across the way to it, and keep the others for later."""
    section, points, used = work.sections[chosen], work.points, work.pending_count
    shift, width = span_across(work.image, section.x, section.y, -section.dy, section.dx)
    if width > 1.5 * points[last].width + 1:  # another vessel widens the section and pulls its middle aside
        shift, width = 0.0, min(section.width, 1.3 * points[last].width)
    _put(points, last + 1, section.x - shift * section.dy, section.y + shift * section.dx, max(width, 1.0))
    repaint(work.owners, points, last, NOBODY, vessel)
    for i in range(count):
        other = work.sections[i]
        if used[0] < len(work.pending) and owner_at(work.owners, other.x, other.y) == NOBODY:
            _put(work.pending, used[0], other.x, other.y, other.width)
            used[0] += 1


@subkernel
def _run_out(image: Bytes, points: Records, last: int, dx: float, dy: float) -> int:
    """Carry the centerline on to the vessel's end inside the last window. Returns the new last point."""
    end = points[last]
    level = (gray_at(image, end.x, end.y) + 255) / 2
    reach = 0.0
    while (
        reach < end.window / 2 and gray_at(image, end.x + (reach + 1) * dx, end.y + (reach + 1) * dy) < level
    ):
        reach += 1
    if reach < 2:
        return last
    _put(points, last + 1, end.x + reach * dx, end.y + reach * dy, end.width)
    points[last + 1].window = end.window
    return last + 1


@subkernel
def _follow(work: Work, vessel: int, last: int, joint: int) -> int:
    """Extend a vessel beyond points[last] for as long as it goes, and return its new last point."""
    image, points, sections, first = work.image, work.points, work.sections, work.bounds[vessel - 1]
    along_edge = 0
    while last < len(points) - 3:
        x, y = points[last].x, points[last].y
        dx, dy = heading(points, max(first, last - 1), last)
        half = half_side(points[last].width)
        points[last].window = 2 * half
        count = cross_sections(image, x, y, half, work.edge, sections)
        chosen = _choose_section(image, sections, count, x, y, dx, dy)
        if chosen < 0:
            count = cross_sections(image, x, y, half + GAP, work.edge, sections)
            chosen = _choose_section(image, sections, count, x, y, dx, dy)
        if chosen < 0:  # rules 1 to 3: the image, the fiber or its contrast has ended
            return _run_out(image, points, last, dx, dy) if last > first else last
        target = sections[chosen]
        if first_other_owner(work.owners, vessel, x, y, target.x, target.y) != NOBODY:  # rule 4
            if last == first:
                dx, dy = target.dx, target.dy
            return _connect(work, vessel, last, count, dx, dy, joint)
        if owner_at(work.owners, target.x + target.dx, target.y + target.dy) == vessel:
            break
        on_edge = owner_at(work.known_edges, target.x, target.y) and target.gray > SURELY_VESSEL
        along_edge = along_edge + 1 if on_edge else 0
        if along_edge == ALONG_EDGE:
            for i in range(last + 1 - ALONG_EDGE, last):
                repaint(work.owners, points, i, vessel, NOBODY)
            return last + 1 - ALONG_EDGE
        _step(work, vessel, last, count, chosen)
        last += 1
    return last


@subkernel
def _reverse(points: Records, first: int, last: int) -> None:
    for i in range((last - first + 1) // 2):
        a, b = points[first + i], points[last - i]
        a.x, a.y, a.width, a.window, b.x, b.y, b.width, b.window = (
            b.x, b.y, b.width, b.window, a.x, a.y, a.width, a.window,
        )  # fmt: skip


@subkernel
def _trace_vessel(work: Work, vessel: int, x: float, y: float) -> bool:
    """Trace both ways from a seed, and say whether that made a vessel."""
    points, first = work.points, int(work.bounds[vessel - 1])
    x, y, width = center_seed(work.image, x, y)
    if owner_at(work.owners, x, y) != NOBODY or owner_at(work.known_edges, x, y) or first >= len(points) - 3:
        return False
    _put(points, first, x, y, min(width, 3.0 * SMALLEST_HALF))
    last = first
    for joint in range(2 * vessel - 2, 2 * vessel):
        work.joints[joint].width = 0
        _reverse(points, first, last)
        last = _follow(work, vessel, last, joint)
    kept = vessel_length(points, first, last + 1) >= SHORTEST
    for i in range(first, last):
        if not kept:
            repaint(work.owners, points, i, vessel, NOBODY)
        elif i in (first, last - 1):
            repaint(work.owners, points, i, NOBODY, vessel)
    work.bounds[vessel] = last + 1
    return kept


@kernel
def follow_all(work: Work, seeds: Doubles, grown: Doubles) -> tuple[int, int]:
    """Trace from each seed and all that branches off. Returns the counts of vessels and `grown` seeds."""
    vessels, sprouted, used = 0, 0, work.pending_count
    for seed in range(len(seeds)):
        _put(work.pending, 0, seeds[seed, 0], seeds[seed, 1], 0.0)
        used[0], before = 1, vessels
        while used[0] and vessels < len(work.bounds) - 1:
            used[0] -= 1
            waiting, x, y = used[0], work.pending[used[0]].x, work.pending[used[0]].y
            if owner_at(work.owners, x, y) == NOBODY and _trace_vessel(work, vessels + 1, x, y):
                vessels += 1
            else:
                used[0] = waiting
        if vessels > before:
            grown[sprouted, 0], grown[sprouted, 1], _ = center_seed(
                work.image, seeds[seed, 0], seeds[seed, 1]
            )
            sprouted += 1
    return vessels, sprouted
