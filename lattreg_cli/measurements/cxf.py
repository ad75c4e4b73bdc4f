"""CxF3 (ISO 17972), which includes i1Profiler's .mxf, .txf and .pxf and the `CxF ` tag of its profiles."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from lattreg_cli.errors import InputError
from lattreg_cli.measurements.table import Statement, Table, check_size, quoted, to_number
from lattreg_cli.measurements.xml_tree import line_of, parse_xml

MAX_LAYOUTS = 100
_VALUES = {
    "ColorRGB": {"R": "RGB_R", "G": "RGB_G", "B": "RGB_B"},
    "ColorCMYK": {"Cyan": "CMYK_C", "Magenta": "CMYK_M", "Yellow": "CMYK_Y", "Black": "CMYK_K"},
    "ColorCMYKPlusN": {"Cyan": "CMYK_C", "Magenta": "CMYK_M", "Yellow": "CMYK_Y", "Black": "CMYK_K"},
    "ColorCIELab": {"L": "LAB_L", "A": "LAB_A", "B": "LAB_B"},
    "ColorCIEXYZ": {"X": "XYZ_X", "Y": "XYZ_Y", "Z": "XYZ_Z"},
}
_READINGS = ("ReflectanceSpectrum", "ColorCIELab", "ColorCIEXYZ")  # the best first
_STATED = {
    "Illuminant": "ILLUMINANT",
    "Observer": "OBSERVER",
    "DeviceIllumination": "MEASUREMENT_CONDITION",
    "DeviceFilter": "FILTER",
    "Model": "INSTRUMENTATION",
}


def read_cxf(text: str, file: str) -> list[Table]:
    """One table for each kind of object: i1Profiler keeps the chart and each condition's readings apart."""
    root = parse_xml(text, file)
    objects = root.findall("Resources/ObjectCollection/Object")
    if root.tag != "CxF" or not objects:
        kind = "CxF with no CxF3 objects" if root.tag.lower() == "cxf" else f"XML ({quoted(root.tag)}) but not CxF"
        raise InputError(f"is {kind}; export the measurements as CxF3 or CGATS", file)
    check_size(len(objects) * 4 // 5, 0, file)
    specifications = {spec.get("Id"): spec for spec in root.iter("ColorSpecification")}
    has_measurements = any("Measurement" in item.get("ObjectType", "") for item in objects)

    groups: dict[tuple[str, str | None, tuple[str, ...]], list[tuple[int, list[str]]]] = defaultdict(list)
    created = root.findtext("FileInformation/CreationDate", "")
    rgb_scale = to_number(root.findtext(".//ColorRGB/MaxRange") or "255")
    for item in objects:
        kind = item.get("ObjectType", "")
        devices = [values for values in item.iterfind("DeviceColorValues/*") if values.tag in _VALUES][:1]
        row = _identity(item) | {name: cell for values in devices for name, cell in _cells(values).items()}
        # Beside real measurements, any colours of the chart's own objects are only for the preview.
        readings = [] if kind == "Target" and has_measurements else _best_readings(item)
        for reading in readings:
            spec = reading.get("ColorSpecification")
            cells = row | (_cells(reading) if reading.tag in _VALUES else _bands(reading, specifications, file))
            groups[kind, spec, tuple(cells)].append((line_of(reading), list(cells.values())))
        if devices and not readings:
            groups[kind, None, tuple(row)].append((line_of(devices[0]), list(row.values())))
        elif not readings and "Measurement" in kind:
            raise InputError("this patch has no reflectance, Lab or XYZ; measure the chart again", file, line_of(item))
        if len(groups) > MAX_LAYOUTS:
            raise InputError(f"has over {MAX_LAYOUTS} kinds of object, the limit; export one chart alone", file)

    tables = []
    widths: dict[tuple[str, str | None], int] = {}
    for (kind, spec, fields), entries in sorted(groups.items(), key=lambda group: -len(group[1])):
        lines, rows = [line for line, _ in entries], [cells for _, cells in entries]
        if spec and widths.setdefault((kind, spec), len(fields)) != len(fields):
            problem = "this patch has more or fewer values than the others; export the file again"
            raise InputError(problem, file, lines[0])
        statements = [Statement(f"MEASUREMENT_CONDITION {kind}"), *_statements(specifications.get(spec))]
        statements.append(Statement(f"CREATED {created}"))
        tables.append(Table(file, list(fields), None, rows, lines, statements, rgb_scale if rgb_scale > 0 else None))
    return tables


def _identity(item: Element) -> dict[str, str]:
    tags = {tag.get("Name"): tag.get("Value", "") for tag in item.iterfind("TagCollection/Tag")}
    name = item.get("Name", "")
    # i1Profiler writes -1 for no ID, and numbers its objects by kind (Target7, M2_Measurement7).
    fallback = "" if re.fullmatch(r"(Target|(M\d_)?Measurement) ?\d*", name) else name
    patch_id = tags.get("SampleID", "-1")
    row = {"SAMPLE_ID": fallback if patch_id in ("", "-1") else patch_id, "SAMPLE_NAME": tags.get("SampleName", "")}
    return row | {"PAGE": tags.get("Page", ""), "ROW": tags.get("Row", ""), "COLUMN": tags.get("Column", "")}


def _best_readings(item: Element) -> list[Element]:
    return next((found for tag in _READINGS if (found := item.findall(f"ColorValues/{tag}"))), [])


def _cells(values: Element) -> dict[str, str]:
    return {name: (values.findtext(tag) or "").strip() for tag, name in _VALUES[values.tag].items()}


def _bands(spectrum: Element, specifications: dict[str | None, Element], file: str) -> dict[str, str]:
    spec = specifications.get(spectrum.get("ColorSpecification"))
    span = spec.find("MeasurementSpec/WavelengthRange") if spec is not None else None
    stated = (span.attrib if span is not None else {}) | spectrum.attrib
    start, step = to_number(stated.get("StartWL", "")), to_number(stated.get("Increment", ""))
    cells = (spectrum.text or "").split()
    check_size(0, len(cells), file)
    if not (300 <= start < 900 and 0.1 <= step < 100):
        problem = "this spectrum's wavelengths are not given (StartWL, Increment); export the file again"
        raise InputError(problem, file, line_of(spectrum))
    return {f"SPECTRAL_NM{start + step * index:g}": cell for index, cell in enumerate(cells)}


def _statements(spec: Element | None) -> list[Statement]:
    found = [] if spec is None else [element for element in spec.iter() if element.tag in _STATED]
    return [Statement(f"{_STATED[element.tag]} {(element.text or '').strip()}", line_of(element)) for element in found]
