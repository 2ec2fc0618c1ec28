"""Patterns for the built-in kinds of value. Each repeat is bounded, so a search is linear."""

import re

_TO = r"(?: ?[-–—~] ?| to | till | until )"

_AMOUNT = r"(?:\d{1,3}(?:[ \xa0\u202f'’]\d{3}\b){1,3}|\d{1,9})(?:[.,]\d{1,3}){0,4}"
_SCALE = r"(?:(?:[kKmM]|bn| million| billion)\b)?"
_CODES = (
    "AED|ARS|AUD|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|KES|"
    "KRW|MAD|MXN|MYR|NOK|NZD|PEN|PHP|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
_SIGNS = "$€£¥₹₩₪₫₱₺₽฿￥"
_BEFORE = (
    rf"(?:\b[A-Z]{{1,3}})?[{_SIGNS}] ?|\b(?:{_CODES}|kr\.?|Rs\.?|KSh|Rp\.?|RM|S/\.?) ?|\bR(?=\d\d)"
)
_AFTER = (
    rf" ?(?:[{_SIGNS}]|(?:{_CODES}|kr|zł|Kč|Ft|TL|Dh|lei|yen|won|yuan|baht|rand|kroner|"
    r"(?:[Ee]uro|dollar|pound|peso|rupee|franc|dirham)s?)\b)"
)

_WEEKDAY = r"(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs?)?|Fri|Sat(?:ur)?|Sun)(?:days?)?"
_DAY = rf"(?:{_WEEKDAY}|Mo?|Tu|We?|Th|Fr?|Sa|Su)\b"
_DAYS = (
    rf"(?:\b{_DAY}(?:(?:{_TO}|,? | & | and |/){_DAY}){{0,6}}"
    r"|\b(?:[Dd]aily|[Ee]very day|[Ww]eek(?:days|ends)))"
)
_HALF = r" ?(?i:[ap]m\b|[ap]\.m\.)"
_CLOCK = rf"(?:\d{{1,2}}(?:[:.]\d\d)?{_HALF}|\d{{1,2}}[:ːh]\d\d|noon|midnight)"
_HOUR = r"[012]?\d(?:\.[0-5]\d)?\b"
_TIMES = (
    rf"(?:(?:{_DAYS}[,:]? )?\b(?:{_CLOCK}|{_HOUR}){_TO}(?:{_CLOCK}|late\b)(?: daily)?"
    rf"|{_DAYS}[,:]? {_HOUR}{_TO}{_HOUR})"
)

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|"
    r"Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_DAY_NUMBER = r"(?:[012]?\d|3[01])"
_ORDINAL = rf"{_DAY_NUMBER}(?:st|nd|rd|th)?\b"
_YEAR = r"[12]\d{3}\b"
_NUMERIC_DATE = (
    rf"[12]\d{{3}}[-/.][01]?\d[-/.]{_DAY_NUMBER}"
    rf"|{_DAY_NUMBER}[-/.]{_DAY_NUMBER}[-/.][12]\d{{3}}|{_DAY_NUMBER}/{_DAY_NUMBER}/\d\d"
)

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
    "url": re.compile(
        r"(?<![\w@.-])(?:https?://|www\.|(?=[a-z\d-]{1,63}\.(?:com|org|net|io)\b(?![.-]?\w|@)))"
        r"(?:[^\s<>\"“”()\[\]]|\([^\s()]{0,100}\)){1,2000}(?<![.,;:!?'’|])"
    ),
    # An international prefix, an area code in brackets or after a zero, American grouping, or
    # eight or more digits in groups that are neither thousands nor years.
    "phone": re.compile(
        rf"(?=[\d(+])(?<![\w+.,/-])(?<!\d:)(?=(?:[ \xa0()+./\-–]{{0,3}}\d){{7}})"
        rf"(?!(?:{_NUMERIC_DATE})(?![\d.-]?\d))"
        r"(?!\d\d?\.\d\d ?[-–]|\d{5}-\d{4}\b(?![ -]\d))"
        r"(?:(?:\+ ?\d{1,15}|\(\+?\d{2,5}\)|0\d{1,4}(?=[ /-]|\.\d\d\.)|0[1-9]\d{8,9}\b)"
        r"(?:[ \xa0.-]?\(\d{1,5}\)|(?:[ \xa0./–-]|- | -)?\d{1,10}"
        r"(?![\d:ː]|[a-z]|[AP]M|[-–]\d\d?[:AaPp])){0,7}"
        r"(?:-[A-Z]{4}\b(?: \(\d{4}\))?)?"
        r"|(?:1[ .-])?\d{3}[ ./-]\d{3}[ .-]\d{4}\b"
        r"|(?=(?: ?\d){8})(?!\d{1,3}(?: \d{3}){2,4}(?! ?\d))(?!(?:19|20)\d\d (?:19|20)\d\d)"
        r"\d{2,4}(?: \d{2,4}\b(?![:.,]\d)){2,4})"
    ),
    # In "Room 101 - 80 €", a dash between spaces joins no range.
    "price": re.compile(
        rf"(?:(?<!\S)[-−])?(?:(?:{_BEFORE}){_AMOUNT}{_SCALE}"
        rf"(?:{_TO}(?:{_BEFORE})?{_AMOUNT}{_SCALE}(?![\d:/])(?! {_MONTH}))?"
        rf"|(?<![\w.,]){_AMOUNT}(?:(?:{_AFTER}{_TO}|[-–~]| to ){_AMOUNT})?{_SCALE}{_AFTER})"
    ),
    "date": re.compile(
        rf"(?<![\w./-])(?:{_WEEKDAY}\.?,? )?(?:(?:{_NUMERIC_DATE})(?![./-]?\d)"
        rf"|{_ORDINAL}(?: of |[ -]|\. ){_MONTH}(?:\.?,?[ -]{_YEAR})?"
        rf"|{_MONTH}\.? (?:{_ORDINAL}(?:,? {_YEAR})?|{_YEAR}))"
    ),
    "hours": re.compile(
        rf"{_TIMES}(?:[,;]? (?:and |& )?{_TIMES}){{0,8}}(?:[,;] closed {_DAYS})?"
        r"|\b24 hours\b|\b24/7\b"
    ),
    "address": re.compile(
        rf"(?<![\w.,$€£-]){_HOUSE},? (?:(?:{_NAME} ){{1,4}}(?:{_STREET})\b(?: [NS][EW]\b)?"
        rf"|{_STREET_NAME})"
        rf"|\b(?:{_STREET_NAME},?|[A-ZÀ-ÖØ-Þ]\w{{2,30}}(?:{_STREET_ENDING})) {_HOUSE}\b"
    ),
}
