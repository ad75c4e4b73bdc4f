"""Parsing a stranger's XML within limits, and without expanding its entities."""

from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from lattreg_cli.errors import InputError

MAX_DEPTH = 50
MAX_ELEMENTS = 1_500_000  # 20,000 patches under four conditions take 1,300,000


class _Builder(TreeBuilder):
    """Builds the tree without namespaces, notes each element's line, and limits the nesting."""

    def __init__(self, file: str) -> None:
        super().__init__()
        self.file, self.depth = file, 0
        self.xml = DefusedXMLParser(target=self, forbid_dtd=True)

    def start(self, tag: Any, attributes: dict[Any, Any], /) -> Element:
        self.depth += 1
        attributes["line"] = self.xml.parser.CurrentLineNumber
        if self.depth > MAX_DEPTH:
            problem = f"is nested over {MAX_DEPTH} deep, the limit for XML; check that it is the right file"
            raise InputError(problem, self.file, attributes["line"])
        return super().start(tag.rpartition("}")[2], attributes)

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        return super().end(tag.rpartition("}")[2])


def is_xml(text: str) -> bool:
    return text.lstrip().startswith("<")


def parse_xml(text: str, file: str) -> Element:
    """The root element. Tags lose their namespaces."""
    if text.count("<") - text.count("</") > MAX_ELEMENTS:
        raise InputError(f"has over {MAX_ELEMENTS:,} XML elements, the limit; export one chart alone", file)
    parser = _Builder(file).xml
    try:
        parser.feed(text.lstrip().rstrip("\0 \t\r\n"))
        return parser.close()
    except DefusedXmlException:
        problem = "declares a DTD or entities, which measurements have no use for and which are never expanded"
        raise InputError(f"{problem}; export the file again", file, parser.parser.CurrentLineNumber) from None
    except ParseError as error:
        problem = f"is damaged or cut short XML ({str(error).partition(':')[0]})"
        raise InputError(f"{problem}; export or copy the file again", file, error.position[0]) from None


def line_of(element: Element) -> int:
    return int(element.attrib["line"])
