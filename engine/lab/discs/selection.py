"""Sequential floating forward selection (section 2.2.1)."""

import functools
from collections.abc import Callable, Sequence

LEAST_GAIN = 0.01
"""A feature must cut the error by this share to be worth its time."""

Subset = frozenset[str]


def floating_selection(pool: Sequence[str], error_of: Callable[[list[str]], float], most: int) -> list[str]:
    """Add the best feature, drop any whose loss beats the best smaller set so far, and repeat."""

    def in_order(subset: Subset) -> list[str]:
        return [name for name in pool if name in subset]

    @functools.cache
    def error(subset: Subset) -> float:
        return error_of(in_order(subset))

    best: dict[int, Subset] = {}
    chosen: Subset = frozenset()
    while len(chosen) < min(most, len(pool)):
        grown = min((chosen | {name} for name in pool if name not in chosen), key=error)
        if chosen and error(grown) > (1 - LEAST_GAIN) * error(chosen):
            break
        chosen = best[len(grown)] = min(best.get(len(grown), grown), grown, key=error)
        while len(chosen) > 2:
            shrunk = min((chosen - {name} for name in in_order(chosen)), key=error)
            if error(shrunk) >= error(best[len(shrunk)]):
                break
            chosen = best[len(shrunk)] = shrunk
    return in_order(min(best.values(), key=error))
