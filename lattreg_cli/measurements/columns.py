"""What each column of a table holds, from its heading."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from lattreg_cli.errors import InputError
from lattreg_cli.measurements.table import Table, to_number

RGB = ("R", "G", "B")
LAB = ("L*", "a*", "b*")
XYZ = ("X", "Y", "Z")
TARGET = ("Target_L", "Target_a", "Target_b")
GRID = ("page", "strip", "position")
_EITHER_B = "B or b*"
# Colour scales whose coordinates are also called L, a and b.
OTHER_SCALES = {"hunter": "Hunter Lab", "oklab": "Oklab", "din99": "DIN99"}

_DEVICE = r"(?:rgb|device|devicergb|input)?{}(?:rgb|value|255|8bit|16bit)?"
_CIE = r"(?:meas(?:ured)?)?(?:cie)?(?:lab|l\*a\*b\*)?{}(?:\*|star)?(?:lab|value|meas(?:ured)?)?"
# Patterns for a heading in lower case, without spaces, punctuation or a note in brackets. The first match wins.
_ROLE_HEADINGS = {
    _EITHER_B: "b(?:value)?",
    "R": _DEVICE.format("(?:r|red|rot|rouge|rojo)"),
    "G": _DEVICE.format("(?:g|green|gr.?n|gruen|vert|verde)"),
    "B": _DEVICE.format("(?:b|blue|blau|bleu|azul)"),
    "L*": _CIE.format("(?:l|lightness)"),
    "a*": _CIE.format("a"),
    "b*": _CIE.format("b"),
    **{axis: f"(?:cie)?(?:xyz)?{axis.lower()}" for axis in XYZ},
    **{name: name.lower().replace("_", "") + r"\*?" for name in TARGET},
    "id": "(?:sample|patch)?(?:id|no|nr|number|#)|patch|sample",
    "place": "(?:sample|patch)?loc(?:ation)?",
    "name": "(?:sample|patch)?name",
    "page": "page|sheet",
    "strip": "strip|row",
    "position": "position|pos|column|col",
    "condition": "(?:measurement|measuring|meas|test)?(?:condition|mode)|filter",
    "light": "illum(?:inant|ination)?|light(?:source)?|obs(?:erver)?(?:angle)?|ill(?:uminant)?/?obs(?:erver)?",
    "cyan": "(?:cmyk?)?(?:c|cyan)",
    "magenta": "(?:cmyk?)?(?:m|magenta)",
    "black": "(?:cmyk)?(?:k|black)",
    "other ink": r"\d+clr\d+|pc\d+|gr[ae]y[kw]?",
    "wavelength": "spectralnm",
    "reflectance": "spectral(?:dec|pct)",
}
_HEADING = re.compile("|".join(f"({pattern})" for pattern in _ROLE_HEADINGS.values()))
# Columns that mean something only in the table of a gray wedge. These patterns see only a heading's letters.
_WEDGE_HEADINGS = {
    "gray": "(?:gr[ae]y(?:scale)?|grau|gris|(?:cmyk)?k|black|ink|input)(?:k|w|level|value|percent)?|percent|level",
    "step": "(?:gr[ae]y)?steps?(?:no|nr|number)?|stufe",
    "lightness": "lab",
    "density": "(?:visual|vis|optical)?(?:d|dens|density|dichte)(?:v|vis|visual|k)?|od",
}
_CONDITION_CELL = re.compile(r"(?i)m[0-3](?: ?\(.*\))?")  # "M1 (D50)" too
_NAMES_A_PRODUCT = re.compile(r"(?i)printer|paper|media|model")
_BAND_HEADING = re.compile(r"(?:spectral|spectrum|spec|reflectance|refl|r|wl)?(?:nm)?([3-8]\d\d(?:[.,]\d+)?)(?:nm)?")
_REMARK = re.compile(
    r"[(\[][^()\[\]]*[)\]]|(?<![a-z0-9])(?:d\d\d(?:[/_ ]{1,3}(?:2|10)°?)?|0-(?:1|100|255|65535)|m[0-3])(?![a-z0-9°])|%"
)


@lru_cache(maxsize=4096)
def role_of(heading: str) -> str | float | None:
    """A key of _ROLE_HEADINGS, or a spectral band's wavelength, or None for a column that is not needed."""
    text = unicodedata.normalize("NFKC", heading[:80]).lower().replace("∗", "*")
    if scale := next((word for word in OTHER_SCALES if word in text), None):
        coordinate = role_of(re.sub(f"{scale}(?: ?lab)?", "", text))
        return "other scale" if coordinate in (*LAB, _EITHER_B) else None
    remark = "".join(_REMARK.findall(text))
    text = re.sub(r"""[\s_:"'\-]""", "", _REMARK.sub("", text))
    if band := _BAND_HEADING.fullmatch(text):
        return to_number(band[1])
    text = re.sub(r"\.\d$|\.", "", text)  # pandas and R call a second B column B.1
    match = _HEADING.fullmatch(text) or _HEADING.fullmatch(text.lstrip("#"))
    role = list(_ROLE_HEADINGS)[match.lastindex - 1] if match and match.lastindex else None
    if role == _EITHER_B and (said := re.search("rgb|blue|lab", remark)):
        return "b*" if said[0] == "lab" else "B"
    return role


@lru_cache(maxsize=4096)
def wedge_role(heading: str) -> str | None:
    """A key of _WEDGE_HEADINGS, or None."""
    if role_of(heading) == "L*":
        return "lightness"
    text = unicodedata.normalize("NFKC", heading[:80]).lower()
    letters = "".join(filter(str.isalpha, _REMARK.sub("", text)))
    if "%" in text and letters in ("", "patch", "step"):
        return "gray"
    return next((role for role, pattern in _WEDGE_HEADINGS.items() if re.fullmatch(pattern, letters)), None)


def count_value_columns(headings: Sequence[str]) -> int:
    """How many headings name device values or readings. A header has at least three; a title or data row has not."""
    roles = [role_of(heading) for heading in headings]
    named = {role for role in roles if role in (*RGB, *LAB, *XYZ, _EITHER_B, "cyan", "magenta", "black")}
    bands = [role for role in roles if isinstance(role, float)]
    return (
        len(named)
        + min(roles.count("other scale"), 3)
        + (len(bands) if len(bands) > 5 and bands == sorted(set(bands)) else 0)
    )


def _lists_conditions(table: Table, column: int) -> bool:
    """Whether every filled cell is M0, M1, M2 or M3. Instruments head such a column in many ways and languages."""
    cells = set(table.cells(column)) - {""}
    if not cells or _NAMES_A_PRODUCT.search(table.fields[column]):
        return False
    return all(_CONDITION_CELL.fullmatch(cell) for cell in cells)


class Columns:
    """The column numbers of a table, by role."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._found: dict[str, list[int]] = defaultdict(list)
        self.bands: list[tuple[float, int]] = []  # wavelength and column, from blue to red
        for column, heading in enumerate(table.fields):
            role = role_of(heading)
            if role in (None, "light") and _lists_conditions(table, column):
                self._found["condition"].insert(0, column)
            elif isinstance(role, float):
                if any(row[column] for row in table.rows):  # exports may list bands that the instrument lacks
                    self.bands.append((role, column))
            elif role:
                self._found[role].append(column)
        self.bands.sort()
        self._tell_blue_from_b_star()

    def every(self, role: str) -> list[int]:
        return self._found[role]

    def first(self, role: str) -> int | None:
        return next(iter(self._found[role]), None)

    def has(self, roles: Sequence[str]) -> bool:
        return all(self._found[role] for role in roles)

    def only(self, roles: Sequence[str]) -> list[int]:
        """The one column of each role. Two that differ are an error, since either could be meant."""
        for role in roles:
            first, *others = self._found[role]
            for other in others:
                if self._table.cells(first) != self._table.cells(other):
                    raise self._error(f"columns {first + 1} and {other + 1} both hold {role}; delete or rename one")
        return [self._found[role][0] for role in roles]

    def check_complete(self, roles: Sequence[str]) -> None:
        """Two columns of three mean that the third is lost or misnamed."""
        missing = [role for role in roles if not self._found[role]]
        if len(missing) == 1:
            raise self._error(f"has no {missing[0]} column; head the three columns {', '.join(roles)}")

    def _error(self, message: str) -> InputError:
        return InputError(message, self._table.file, self._table.header_line)

    def _tell_blue_from_b_star(self) -> None:
        found = self._found
        plain = found.pop(_EITHER_B, [])
        wanted = [role for role, partner in (("B", "G"), ("b*", "a*")) if found[partner] and not found[role]]
        if len(wanted) == 1:
            found[wanted[0]] = plain
        elif wanted and plain:
            blue = self._blue_among(plain)
            found["B"], found["b*"] = blue, [column for column in plain if column not in blue]

    def _blue_among(self, plain: list[int]) -> list[int]:
        """Of columns headed just B or b, the blue ones: by their values, else letter case, else neighbours."""
        table, green, a_star = self._table, self._found["G"][0], self._found["a*"][0]
        negative = [sum(to_number(cell) < 0 for cell in table.cells(column)) for column in plain]
        if min(negative) * 10 < max(negative) and max(negative) >= 3:  # only b* is often below zero
            return [column for column, count in zip(plain, negative, strict=True) if count * 10 < max(negative)]

        def is_capital(column: int) -> bool:
            return table.fields[column].lstrip("# ")[:1].isupper()

        clues = [[column for column in plain if abs(column - green) < abs(column - a_star)]]
        if is_capital(green) != is_capital(a_star):
            clues.insert(0, [column for column in plain if is_capital(column) == is_capital(green)])
        for blue in clues:
            if len(plain) == 1 or len(blue) == len(plain) - 1 == 1:
                return blue
        raise self._error("has two columns headed B, and either could be blue; head them Blue and b*")
