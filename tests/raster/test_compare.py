import pytest
from PIL import Image

from fwkit.raster.compare import compare


def test_each_pixel_counts_by_its_worst_channel():
    expected = Image.new("RGB", (5, 2), (100, 100, 100))
    actual = expected.convert("RGBA")
    actual.putpixel((1, 0), (90, 103, 100, 255))
    actual.putpixel((3, 1), (100, 100, 100, 254))
    difference = compare(expected, actual)
    assert (difference.pixels, difference.largest, difference.mean) == (2, 10, 1.1)
    assert difference.positions(9) == [(1, 0), (3, 1)]
    assert difference.box() == (1, 0, 4, 2)
    assert difference.image().getpixel((3, 1)) != difference.image().getpixel((0, 0))
    assert compare(expected, actual, tolerance=1).pixels == 1


def test_invisible_pixels_are_equal_whatever_their_colour():
    first, second = (Image.new("RGBA", (1, 1), (red, 0, 0, 0)) for red in (0, 255))
    assert compare(first, second).pixels == 0


def test_pictures_of_different_sizes_are_not_stretched_to_match():
    with pytest.raises(ValueError, match="cannot compare"):
        compare(Image.new("L", (1, 1)), Image.new("L", (2, 2)))
