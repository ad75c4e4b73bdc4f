"""Text for places that cannot hold all of Unicode: a v2 profile's tags, and output in a Windows code page."""

import unicodedata
from collections.abc import Sequence

_FIELD_SPELLINGS = str.maketrans({"Δ": "d", "×": "x", "→": "->"})


def plain_spelling(text: str) -> str:
    """The text in ASCII, as in "(C) Lodz" for "© Łódź"."""
    if text.isascii():
        return text
    from anyascii import anyascii  # it would add a fifth to the time that --help takes

    return anyascii(unicodedata.normalize("NFC", text).translate(_FIELD_SPELLINGS))


def one_line(text: str) -> str:
    """A file's own words without line breaks or control characters, which a terminal would obey."""
    return " ".join("".join(" " if unicodedata.category(each) == "Cc" else each for each in text).split())


def listed(names: Sequence[str], most: int) -> str:
    """The first few names, as in "A1, A2 and 7 more"."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
