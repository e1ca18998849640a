"""An element's properties, after the cascade and inheritance."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from fontTools.misc.transform import Identity, Transform

from fwkit.raster.drawing.colours import BLACK, Colour
from fwkit.raster.drawing.items import Cap, Join, Rule
from fwkit.raster.svg import properties
from fwkit.raster.svg.css import Cascade
from fwkit.raster.svg.document import Document, Element, quote
from fwkit.raster.svg.properties import ColourValue, PaintValue
from fwkit.raster.svg.values import Length

_ZERO = Length(0)
_INHERIT = object()
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


@dataclass(frozen=True)
class Style:
    """A field for each of `properties.PARSERS`, with its initial value."""

    alignment_baseline: str = "auto"
    baseline_shift: Length = _ZERO
    clip_path: str | None = None
    clip_rule: Rule = "nonzero"
    color: Colour = BLACK
    color_rendering: str = "auto"
    display: str = "inline"
    dominant_baseline: str = "auto"
    fill: PaintValue = PaintValue(colour=BLACK)  # noqa: RUF009 (a tuple, so it cannot change)
    fill_opacity: float = 1.0
    fill_rule: Rule = "nonzero"
    filter: str | None = None
    font_family: tuple[str, ...] = ()
    font_size: float = 16.0
    font_style: str = "normal"
    font_weight: float = 400.0
    image_rendering: Literal["bilinear", "nearest"] = "bilinear"
    letter_spacing: Length = _ZERO
    marker_end: str | None = None
    marker_mid: str | None = None
    marker_start: str | None = None
    mask: str | None = None
    opacity: float = 1.0
    overflow: str = "hidden"
    paint_order: tuple[str, ...] = ("fill", "stroke")
    stop_color: ColourValue = BLACK
    stop_opacity: float = 1.0
    stroke: PaintValue = PaintValue()  # noqa: RUF009
    stroke_dasharray: tuple[Length, ...] = ()
    stroke_dashoffset: Length = _ZERO
    stroke_linecap: Cap = "butt"
    stroke_linejoin: Join = "miter"
    stroke_miterlimit: float = 4.0
    stroke_opacity: float = 1.0
    stroke_width: Length = Length(1)  # noqa: RUF009
    text_anchor: str = "start"
    transform: Transform = Identity
    transform_box: str = "view-box"
    transform_origin: tuple[Length, Length] = (_ZERO, _ZERO)
    vector_effect: str = "none"
    visibility: str = "visible"
    white_space: str = "normal"
    word_spacing: Length = _ZERO

    def resolve(self, colour: ColourValue) -> Colour:
        return self.color if colour == "currentcolor" else colour


INITIAL = Style()


def _field(name: str) -> str:
    return name.replace("-", "_")


_RESET = {_field(name): getattr(INITIAL, _field(name)) for name in properties.NOT_INHERITED}


class Styles:
    """Computes styles, and warns of each declaration that has no effect but should have one."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._cascade = Cascade(document, {*properties.PARSERS, *properties.NOT_DRAWN})
        self._declared: dict[Element, dict[str, Any]] = {}
        self._in_place: dict[Element, Style] = {}

    def compute(self, element: Element, parent: Style) -> Style:
        """The style under `parent`, which is the <use> when an element is drawn through one."""
        if element not in self._declared:
            self._declared[element] = self._parse(element)
        changes = dict(_RESET)
        for field, value in self._declared[element].items():
            changes[field] = getattr(parent, field) if value is _INHERIT else value
        if isinstance(size := changes.get("font_size"), Length):
            changes["font_size"] = size.pixels(parent.font_size, parent.font_size)
        return replace(parent, **changes)

    def in_place(self, element: Element) -> Style:
        """The style where the element stands in the file, as gradients and clips inherit."""
        if element not in self._in_place:
            parent = element.getparent()
            inherited = INITIAL if parent is None else self.in_place(parent)
            self._in_place[element] = self.compute(element, inherited)
        return self._in_place[element]

    def _parse(self, element: Element) -> dict[str, Any]:
        values: dict[str, Any] = {}
        if space := element.get(_XML_SPACE):
            values["white_space"] = "pre" if space == "preserve" else "normal"
        ignored: dict[str, str] = {}
        for name, text, _ in self._cascade.declarations(element):
            ignored.pop(name, None)
            if name in properties.PARSERS:
                try:
                    values[_field(name)] = _parse_value(name, text)
                except ValueError:
                    # Figma follows each colour with the same one in Display P3.
                    if not (text.startswith("color(") and _field(name) in values):
                        ignored[name] = text
            elif self._is_not_drawn(element, name, text):
                ignored[name] = text
        for name, text in ignored.items():
            if not name.startswith(properties.TEXT_PREFIXES) or self._may_hold_text(element):
                self._document.warn(element, f"has {name} {quote(text)}, which is ignored")
        return values

    def _may_hold_text(self, element: Element) -> bool:
        return any(self._document.name(part) in ("text", "tspan", "use") for part in element.iter())

    def _is_not_drawn(self, element: Element, name: str, text: str) -> bool:
        if text.lower() in properties.NEUTRAL_VALUES:
            return False
        if name in properties.NOT_DRAWN_FROM_CSS:
            # On the root, they only place the picture in a web page.
            return element is not self._document.root
        return name in properties.NOT_DRAWN


def _parse_value(name: str, text: str) -> object:
    keyword = text.lower()
    if keyword == "unset":
        keyword = "initial" if name in properties.NOT_INHERITED else "inherit"
    if keyword == "inherit" or (name == "color" and keyword == "currentcolor"):
        return _INHERIT
    if keyword == "initial":
        return getattr(INITIAL, _field(name))
    return properties.PARSERS[name](text)
