"""Patterns for the built-in kinds of value. Each repeat is bounded, so a search is linear."""

import re

from schemas.ontology import Property

_AMOUNT = r"\d{1,9}(?:[.,]\d{1,3}){0,4}"
_CODES = "USD|EUR|GBP|CHF|NOK|SEK|DKK|CAD|AUD|JPY|INR|PLN|CZK"
_BEFORE = rf"(?:\b[A-Z]{{1,2}})?[$€£¥₹] ?|\b(?:{_CODES}|kr\.?|Rs\.?) ?"
_AFTER = rf" ?(?:[€£$]|(?:{_CODES}|kr|euros?|dollars?|pounds)\b)"
_TO = r"(?: ?[-–—] ?| to )"

_DAY = r"(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:days?)?|M|Tu|W|Th|F|Sa|Su)\b"
_DAYS = rf"(?:\b{_DAY}(?:(?:{_TO}|,? ){_DAY}){{0,6}}|\b[Dd]aily)"
_CLOCK = r"(?:\d{1,2}(?:[:.]\d\d)? ?(?i:[ap]m\b|[ap]\.m\.)|\d{1,2}:\d\d|noon|midnight)"
_TIMES = rf"(?:{_DAYS}[,:]? )?\b(?:{_CLOCK}|\d{{1,2}}){_TO}{_CLOCK}(?: daily)?"

_NAME = r"(?:[NSEW]\.|St\.|[A-ZÀ-ÖØ-Þ][\w'’-]{0,30}|\d{1,3}(?:st|nd|rd|th))"
_HOUSE = r"\d{1,5}[A-Za-z]?(?:[-–/]\d{1,5})?"
_STREET = (
    "St|Street|Ave|Avenue|Rd|Road|Blvd|Boulevard|Dr|Drive|Ln|Lane|Way|Pl|Place|Sq|Square|Ct|Court|"
    "Hwy|Highway|Pkwy|Parkway|Terrace|Quay|Row|Crescent|Parade|Close|Walk|Wharf|Hill|Broadway"
)
_STREET_FIRST = (
    "[Rr]ue|[Aa]venue|[Bb]oulevard|[Qq]uai|Via|Viale|Piazza|Corso|Calle|Avenida|Plaza|Rua|Carrer"
)
_STREET_ENDING = "straße|strasse|gasse|platz|weg|straat|gracht|gata|gatan|gate|gade|veien|vägen"
_STREET_NAME = (
    rf"(?:{_STREET_FIRST})(?: (?:de|du|des|del|della|di|da|do|la)){{0,2}}(?: {_NAME}){{1,4}}"
)

PATTERNS = {
    "email": re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}"),
    # An international prefix, an area code in brackets or after a zero, or American grouping.
    "phone": re.compile(
        r"(?<![\w+.,/-])(?=(?:[ ()+.-]{0,3}\d){7})(?!\d\d-\d\d-\d{4}\b)"
        r"(?:(?:\+\d{1,15}|\(\d{2,5}\)|0\d{1,4}(?=[ -]))"
        r"(?:[ .-]?\(\d{1,5}\)|[ .-]?\d{1,8}(?![\d:]|[A-Za-z])){0,7}"
        r"|(?:1-)?\d{3}[.-]\d{3}[.-]\d{4}\b)"
    ),
    "price": re.compile(
        rf"(?:{_BEFORE}){_AMOUNT}(?:{_TO}(?:{_BEFORE})?{_AMOUNT})?"
        rf"|(?<![\w.,]){_AMOUNT}(?:{_TO}{_AMOUNT})?{_AFTER}"
    ),
    "hours": re.compile(rf"{_TIMES}(?:[,;]? (?:and )?{_TIMES}){{0,8}}|\b24 hours\b|\b24/7\b"),
    "address": re.compile(
        rf"(?<![\w.,$€£-]){_HOUSE},? (?:(?:{_NAME} ){{1,4}}(?:{_STREET})\b(?: [NS][EW]\b)?"
        rf"|{_STREET_NAME})"
        rf"|\b(?:{_STREET_NAME},?|[A-ZÀ-ÖØ-Þ]\w{{2,30}}(?:{_STREET_ENDING})) {_HOUSE}\b"
    ),
}


def pattern_of(spec: Property) -> re.Pattern[str] | None:
    """If the pattern has groups, the first is the value."""
    return spec.pattern or PATTERNS.get(spec.kind or "")
