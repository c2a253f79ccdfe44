"""The operations of networks over pictures. Their buffers are (members, height, channels, width, batch)."""

from annstudio.engine.pictures.augment import Augment
from annstudio.engine.pictures.convolve import Convolve
from annstudio.engine.pictures.pool import Average, Enlarge, Pool
from annstudio.engine.pictures.shapes import Flatten, NeedsPicture

__all__ = ["Augment", "Average", "Convolve", "Enlarge", "Flatten", "NeedsPicture", "Pool"]
