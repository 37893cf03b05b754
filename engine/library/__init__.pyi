from .analysis import Analysis as Analysis
from .analysis import Disc as Disc
from .analysis import Side as Side
from .analysis import Vessel as Vessel
from .calls import ImageError as ImageError
from .calls import Result as Result
from .calls import compare as compare
from .calls import extract as extract
