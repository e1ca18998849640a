"""The fonts that SVG text may use: the user's, then the default. Never the system's."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import uharfbuzz as hb

from fwkit.raster.errors import SceneError
from fwkit.raster.font_import import default_font_path

# Any font is an answer to these.
_GENERIC_FAMILIES = frozenset({"sans-serif", "sans", "system-ui", "ui-sans-serif"})

_NAMES = (
    hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY,
    hb.OTNameIdPredefined.FONT_FAMILY,
    hb.OTNameIdPredefined.FULL_NAME,
    hb.OTNameIdPredefined.POSTSCRIPT_NAME,  # what Illustrator writes
)


class Typeface:
    def __init__(self, path: Path) -> None:
        self._face = hb.Face(path.read_bytes())
        if not self._face.glyph_count:
            raise SceneError(f"{path}: not a TrueType or OpenType font")
        names = [name for key in _NAMES if (name := self._face.get_name(key))]
        self.family: str = names[0] if names else path.stem
        self.names = {name.casefold() for name in names}
        self._codepoints = self._face.unicodes
        self.has_colour = not {"CBDT", "COLR", "SVG ", "sbix"}.isdisjoint(self._face.table_tags)
        font = hb.Font(self._face)
        self._italic = bool(font.get_style_value(hb.StyleTag.ITALIC))
        weight = font.get_style_value(hb.StyleTag.WEIGHT)
        axes = {axis.tag: (axis.min_value, axis.max_value) for axis in self._face.axis_infos}
        self._weights: tuple[float, float] = axes.get("wght", (weight, weight))
        self._fonts: dict[tuple[float, float], hb.Font] = {}

    def mismatch(self, weight: float, italic: bool) -> tuple[bool, float]:
        """Whether the slant is wrong, and how far off the nearest weight is."""
        lightest, heaviest = self._weights
        return italic != self._italic, max(lightest - weight, weight - heaviest, 0)

    def has(self, letter: str) -> bool:
        return ord(letter) in self._codepoints

    def font(self, weight: float, size: float) -> hb.Font:
        """A variable font's optical size follows the text's, as it does in a browser."""
        if (weight, size) not in self._fonts:
            self._fonts[weight, size] = hb.Font(self._face)
            self._fonts[weight, size].set_variations({"wght": weight, "opsz": size})
        return self._fonts[weight, size]


class Fonts:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._given = [Typeface(path) for path in paths]

    @cached_property
    def _all(self) -> list[Typeface]:
        return [*self._given, *(Typeface(default_font_path(italic)) for italic in (False, True))]

    def choose(
        self, families: Sequence[str], weight: float, italic: bool
    ) -> tuple[list[Typeface], bool]:
        """Every typeface, best first, and whether the best is one that was asked for."""
        wanted = [family.casefold() for family in families]
        default_order = list(dict.fromkeys(typeface.family for typeface in self._all))

        def rank(typeface: Typeface) -> tuple[int, int, tuple[bool, float]]:
            places = [place for place, name in enumerate(wanted) if name in typeface.names]
            return (
                min(places, default=len(wanted)),
                default_order.index(typeface.family),
                typeface.mismatch(weight, italic),
            )

        ranked = sorted(self._all, key=rank)
        found = not wanted or wanted[0] in _GENERIC_FAMILIES or bool(ranked[0].names & set(wanted))
        return ranked, found
