"""What an overlay can show."""

from enum import Flag, auto


class Layer(Flag):
    DISC = auto()
    PROBABILITY = auto()
    SEEDS = auto()
    WINDOWS = auto()
    CENTERLINES = auto()
    WIDTHS = auto()
    BRANCHES = auto()
    TRIANGLES = auto()


STANDARD_LAYERS = Layer.DISC | Layer.CENTERLINES | Layer.WIDTHS | Layer.BRANCHES
PREVIEW_LAYERS = Layer.DISC | Layer.CENTERLINES

# Cool or very light colors, which stand out from an orange fundus and from a gray one.
COLORS = {
    Layer.DISC: "#4da3ff",
    Layer.PROBABILITY: "#7a5cff",
    Layer.SEEDS: "#ff7be5",
    Layer.WINDOWS: "#c9d6e2",
    Layer.CENTERLINES: "#45f5d4",
    Layer.WIDTHS: "#12b8c9",
    Layer.BRANCHES: "#ffe14d",
    Layer.TRIANGLES: "#ffffff",
}
