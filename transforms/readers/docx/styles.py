"""What a Word paragraph or run is, once its styles and numbering are applied."""

import re
from typing import NamedTuple

from lxml.etree import _Element as Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VALUE = f"{W}val"

# Word stores the English names of its own styles, whatever language it shows them in.
_HEADING = re.compile(r"heading ?([1-9])")
_LIST = re.compile(r"list (?:bullet|number)(?: ([2-9]))?")
_MENU = re.compile(r"(?:toc|contents) ?(?:\d|heading)|table of figures|header|footer")
_MAX_INHERITANCE = 50
_BODY_LEVEL = 9
_SETTINGS = {f"{W}{name}": name for name in ("outlineLvl", "numId", "ilvl", "b", "vanish")}

_Settings = dict[str, str]


class Paragraph(NamedTuple):
    is_menu: bool
    rank: int  # 1 for the title, 2 for a first-level heading, and 0 for body text.
    list_id: str | None
    level: int
    indent: int  # In twentieths of a point.
    settings: _Settings


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


def setting(element: Element, *path: str) -> str | None:
    """Returns the value of a property. One that is only named is on."""
    found = element.find("/".join(W + step for step in path))
    return None if found is None else str(found.get(VALUE, "1"))


class Styles:
    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self._styles = {each.get(f"{W}styleId"): each for each in _children(styles, "style")}
        self._resolved: dict[str | None, _Settings] = {None: {}}
        kinds = {
            each.get(f"{W}abstractNumId"): each for each in _children(numbering, "abstractNum")
        }
        self._lists = {
            each.get(f"{W}numId"): kinds.get(setting(each, "abstractNumId"))
            for each in _children(numbering, "num")
        }
        self._levels: dict[tuple[str, str | None, str | None], _Settings] = {}

    def paragraph(self, properties: Element | None) -> Paragraph:
        own = _read(properties)
        style = own.get("style")
        settings = self._inherited(style) | own
        list_id = settings.get("numId") if is_on(settings.get("numId")) else None
        if list_id:
            settings |= self._level(list_id, settings.get("ilvl"), style) | own
        level = max(_number(settings.get("ilvl")), _number(settings.get("listLevel")))
        outline_level = _number(settings.get("outlineLvl"), _BODY_LEVEL)
        rank = max(outline_level + 2, 1) if outline_level < _BODY_LEVEL else 0
        indent = _number(settings.get("indent"))
        return Paragraph("menu" in settings, rank, list_id, level, indent, settings)

    def run(self, properties: Element | None, paragraph: Paragraph) -> tuple[bool, bool]:
        """Returns whether a run is emphasised, and whether it is hidden."""
        own = _read(properties)
        settings = self._inherited(own.get("style")) | own if own else own
        is_bold = not paragraph.rank and is_on(settings.get("b", paragraph.settings.get("b")))
        return is_bold, is_on(settings.get("vanish", paragraph.settings.get("vanish")))

    def _inherited(self, style_id: str | None) -> _Settings:
        if style_id not in self._resolved:
            settings: _Settings = {}
            current = style_id
            for _ in range(_MAX_INHERITANCE):
                if current is None or (style := self._styles.get(current)) is None:
                    break
                own = _read(style.find(f"{W}pPr")) | _read(style.find(f"{W}rPr"))
                settings = _implied_by(setting(style, "name") or "") | own | settings
                current = setting(style, "basedOn")
            self._resolved[style_id] = settings or _implied_by(style_id or "")
        return self._resolved[style_id]

    def _level(self, list_id: str, number: str | None, style: str | None) -> _Settings:
        """A style that gives no level has the one that names it."""
        key = (list_id, number, style)
        if key not in self._levels:
            self._levels[key] = {}
            for level in _children(self._lists.get(list_id), "lvl"):
                place = level.get(f"{W}ilvl", "0")
                is_linked = number is None and style and setting(level, "pStyle") == style
                if is_linked or place == (number or "0"):
                    self._levels[key] = _read(level.find(f"{W}pPr")) | {"ilvl": place}
        return self._levels[key]


def _children(parent: Element | None, name: str) -> list[Element]:
    return [] if parent is None else list(parent.iterchildren(W + name))


def _read(properties: Element | None) -> _Settings:
    """Reads paragraph or run properties. A paragraph's `rPr` is only its end mark's."""
    settings: _Settings = {}
    for child in () if properties is None else properties:
        tag = child.tag
        if tag in _SETTINGS:
            settings[_SETTINGS[tag]] = child.get(VALUE, "1")
        elif tag in (f"{W}pStyle", f"{W}rStyle"):
            settings["style"] = child.get(VALUE, "")
        elif tag == f"{W}numPr":
            settings |= _read(child)
        elif tag == f"{W}ind" and (left := child.get(f"{W}left") or child.get(f"{W}start")):
            settings["indent"] = left
    return settings


def _implied_by(style_name: str) -> _Settings:
    name = style_name.lower()
    if heading := _HEADING.fullmatch(name):
        return {"outlineLvl": str(int(heading[1]) - 1)}
    if item := _LIST.fullmatch(name):
        return {"numId": name, "listLevel": str(int(item[1] or 1) - 1)}
    if name in ("title", "subtitle"):
        return {"outlineLvl": "-1" if name == "title" else str(_BODY_LEVEL)}
    return {"menu": "1"} if _MENU.fullmatch(name) else {}


def _number(value: str | None, default: int = 0) -> int:
    return int(value) if value and re.fullmatch(r"-?\d{1,9}", value) else default
