"""How two pictures differ."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops


@dataclass(frozen=True, eq=False)
class Difference:
    """For each pixel, the largest difference in any channel, out of 255."""

    levels: NDArray[np.uint8]
    tolerance: int
    expected: Image.Image

    @property
    def pixels(self) -> int:
        """How many pixels differ by more than the tolerance."""
        return int(np.count_nonzero(self.levels > self.tolerance))

    @property
    def fraction(self) -> float:
        return self.pixels / self.levels.size

    @property
    def largest(self) -> int:
        return int(self.levels.max())

    @property
    def mean(self) -> float:
        return float(self.levels.mean())

    def positions(self, limit: int) -> list[tuple[int, int]]:
        """The x and y of the first pixels that differ, in reading order."""
        return [(int(x), int(y)) for y, x in np.argwhere(self.levels > self.tolerance)[:limit]]

    def box(self) -> tuple[int, int, int, int] | None:
        """Left, top, right and bottom around the pixels that differ, if any do."""
        return Image.fromarray(self.levels > self.tolerance).getbbox()

    def image(self) -> Image.Image:
        """A faint copy of the expected picture, with even the smallest difference in strong red."""
        faint = 192 + np.asarray(on_white(self.expected).convert("L")) // 4
        picture = np.stack([faint, faint, faint], axis=-1)
        picture[self.levels > self.tolerance] = (230, 0, 40)
        return Image.fromarray(picture)


def compare(expected: Image.Image, actual: Image.Image, tolerance: int = 0) -> Difference:
    """Compare pictures of one size as straight RGBA. Invisible pixels have no colour."""
    if expected.size != actual.size:
        raise ValueError(f"cannot compare a picture of {expected.size} with one of {actual.size}")
    channels = ImageChops.difference(_visible(expected), _visible(actual)).split()
    return Difference(np.asarray(reduce(ImageChops.lighter, channels)), tolerance, expected)


def on_white(picture: Image.Image) -> Image.Image:
    white = Image.new("RGBA", picture.size, "white")
    return Image.alpha_composite(white, picture.convert("RGBA"))


def _visible(picture: Image.Image) -> Image.Image:
    picture = picture.convert("RGBA")  # always a copy
    invisible = picture.getchannel("A").point([255] + [0] * 255, "1")
    picture.paste((0, 0, 0, 0), mask=invisible)
    return picture
