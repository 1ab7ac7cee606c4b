"""Read what calamine does not expose from a workbook's XML: number formats, formulas and a sheet's extent.

openpyxl exposes these, but takes twice as long as calamine and this scan together.
"""

import re
from collections.abc import Iterator
from itertools import batched
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

import polars as pl
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from pollhouse.files.formats import MAX_ROWS, FileFormatError, check_limit

PERCENT_FORMAT = "%"
# calamine allocates 64 bytes for every cell up to a sheet's last row and column.
MAX_WORKBOOK_CELLS = 25_000_000
# calamine, Python and Polars each hold a copy of a shared string for every cell that uses it.
MAX_WORKBOOK_TEXT_BYTES = 500 * 10**6

_BUILT_IN_FORMAT_CODES = {"9": "0%", "10": "0.00%"}
# Quoted text, escaped and padding characters, and colours or conditions in brackets.
_FORMAT_LITERAL_PATTERN = re.compile(r'"[^"]*"|[\\_*].|\[[^][]*]')
# Excel's own limit.
_MAX_SHEET_ROWS = 1 << 20
# The XML that is held as a tree, which takes up to 20 times as much memory.
_MAX_TREE_BYTES = 30 * 10**6
# Larger blocks are slower.
_BLOCK_BYTES = 1 << 13
_ANNOTATION_SCHEMA = {"address": pl.String, "number_format": pl.String, "formula": pl.String}
_ADDRESS_PATTERN = re.compile("[A-Za-z]{1,3}[0-9]+")

type _Annotation = tuple[str | None, str | None, str | None]


class WorkbookScanner:
    """Scans a workbook's sheets, and rejects it before calamine allocates more than the limits allow."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members_by_sheet = _find_sheet_members(archive)
        self._formats_by_style = _read_number_formats(archive)
        self._shared_string_sizes = _read_shared_string_sizes(archive)
        # These are totals of the sheets that have been scanned.
        self._cell_count = 0
        self._text_bytes = 0

    def scan_sheet(self, sheet_name: str) -> pl.DataFrame:
        """List the cells whose displayed text does not follow from their value, and check the limits.

        Each row has the cell's `address`, such as B2, and either `number_format`, which is PERCENT_FORMAT or
        the zeros that pad the number, or `formula`, the text of a formula without a saved value.
        """
        rows = _iterate_children(self._archive, self._members_by_sheet[sheet_name], "sheetData")
        annotations = self._iterate_annotations(rows, sheet_name)
        frames = [
            pl.DataFrame(batch, _ANNOTATION_SCHEMA, orient="row")
            for batch in batched(annotations, 100_000, strict=False)
        ]
        return pl.concat([pl.DataFrame(schema=_ANNOTATION_SCHEMA), *frames])

    def _iterate_annotations(
        self, rows: Iterator[ElementTree.Element], sheet_name: str
    ) -> Iterator[_Annotation]:
        extent = _SheetExtent()
        for row in rows:
            namespace, _, tag = row.tag.rpartition("}")
            if tag != "row":
                raise ValueError(f"element {tag!r} among the rows of sheet {sheet_name!r}")
            # A cell without child elements has only a style, and calamine ignores it.
            cells = list(filter(len, row))
            extent.add_row(row, cells)
            if cells:
                prefix = namespace and namespace + "}"
                self._count_shared_strings(cells, prefix + "v")
                yield from self._list_annotations(row, cells, prefix)
        self._cell_count += extent.row_count * extent.column_count
        corner = xl_rowcol_to_cell(max(extent.row_count - 1, 0), max(extent.column_count - 1, 0))
        advice = f"sheet {sheet_name!r} spans A1:{corner}, so delete any stray cells, or save it as CSV"
        check_limit("cell count", self._cell_count, MAX_WORKBOOK_CELLS, advice)
        check_limit("row count", extent.row_count, _MAX_SHEET_ROWS, advice)
        check_limit("text size in bytes", self._text_bytes, MAX_WORKBOOK_TEXT_BYTES)

    def _count_shared_strings(self, cells: list[ElementTree.Element], value_tag: str) -> None:
        sizes = self._shared_string_sizes
        indexes = [cell.findtext(value_tag) for cell in cells if cell.get("t") == "s"]
        self._text_bytes += sum([sizes[int(index)] for index in indexes if index])

    def _list_annotations(
        self, row: ElementTree.Element, cells: list[ElementTree.Element], tag_prefix: str
    ) -> list[_Annotation]:
        formula_tag = tag_prefix + "f"
        has_formula = next(row.iter(formula_tag), None) is not None
        if not (has_formula or self._formats_by_style):
            return []
        annotations: list[_Annotation] = []
        for cell in cells:
            formula = cell.findtext(formula_tag) if has_formula else None
            # The saved value of a formula of type `str` can be the empty string.
            if formula and cell.get("t") != "str" and not cell.findtext(tag_prefix + "v"):
                annotations.append((cell.get("r"), None, formula))
            elif number_format := self._formats_by_style.get(cell.get("s", "")):
                annotations.append((cell.get("r"), number_format, None))
                self._text_bytes += len(number_format)
        return annotations


class _SheetExtent:
    """The rows and columns from A1 to a sheet's last value. Addresses are optional, and in any order."""

    def __init__(self) -> None:
        self.row_count = 0
        self.column_count = 0
        self._element_count = 0
        self._row_number = 0
        self._column_letters: set[str] = set()

    def add_row(self, row: ElementTree.Element, cells: list[ElementTree.Element]) -> None:
        """Extend the extent to `cells`, which are the cells of `row` that have a value."""
        self._element_count += 1
        check_limit("row count", self._element_count, _MAX_SHEET_ROWS)
        self._row_number = int(row.get("r", self._row_number + 1))
        if not cells:
            return
        suffix = str(self._row_number)
        letters = {cell.get("r", "").removesuffix(suffix) for cell in cells}
        self.row_count = max(self.row_count, self._row_number)
        # Nearly every row has only its own number in its addresses, and the columns of an earlier row.
        if not letters <= self._column_letters:
            self._add_cells(row)
            self._column_letters.update(filter(str.isalpha, letters))

    def _add_cells(self, row: ElementTree.Element) -> None:
        row_index = column_index = -1
        for cell in row:
            column_index += 1
            if address := cell.get("r"):
                row_index, column_index = _parse_address(address)
            if len(cell):
                self.row_count = max(self.row_count, row_index + 1)
                self.column_count = max(self.column_count, column_index + 1)


def _parse_address(address: str) -> tuple[int, int]:
    """Return the row and column indexes of an address such as B2."""
    if not _ADDRESS_PATTERN.fullmatch(address):
        raise ValueError(f"invalid cell address {address!r}")
    row_index, column_index = xl_cell_to_rowcol(address.upper())
    return row_index, column_index


def _iterate_children(archive: ZipFile, member: str, parent_tag: str) -> Iterator[ElementTree.Element]:
    """Yield the children of the element `parent_tag`, holding one block's children in memory at a time.

    That element is the root of `member`, or a child of the root. `iterparse` would do the same, but runs
    Python code for every element and takes half as long again.
    """
    builder = ElementTree.TreeBuilder()
    # This wrapper gives access to the tree while it is being built.
    document = builder.start("document", {})
    parser = ElementTree.XMLParser(target=builder)
    tree_bytes = 0
    for block in _iterate_blocks(archive, member):
        parser.feed(block)
        tree_bytes += len(block)
        check_limit(f"size in bytes of one element of {member}", tree_bytes, _MAX_TREE_BYTES)
        open_elements = [*document, *document[0][-1:]] if len(document) else []
        for parent in open_elements:
            if len(parent) > 1 and parent.tag.rpartition("}")[2] == parent_tag:
                # The last child may be incomplete.
                yield from parent[:-1]
                del parent[:-1]
                tree_bytes = 0
    parser.close()
    yield from document.iterfind(f".//{{*}}{parent_tag}/*")


def _parse_member(archive: ZipFile, member: str) -> ElementTree.Element:
    check_limit(f"size in bytes of {member}", archive.getinfo(member).file_size, _MAX_TREE_BYTES)
    return ElementTree.fromstringlist(list(_iterate_blocks(archive, member)))


def _iterate_blocks(archive: ZipFile, member: str) -> Iterator[bytes]:
    """Yield the XML of `member`. Reject a document type, since its entities can expand a hundredfold."""
    prolog_parser = expat.ParserCreate()
    element_names: list[str] = []
    prolog_parser.StartElementHandler = lambda name, _: element_names.append(name)
    prolog_parser.StartDoctypeDeclHandler = _reject_document_type
    with archive.open(member) as file:
        while block := file.read(_BLOCK_BYTES):
            if not element_names:
                prolog_parser.Parse(block)
            yield block


def _reject_document_type(*_: object) -> None:
    raise FileFormatError("its XML has a DOCTYPE, which a workbook must not have; save it again in Excel")


def _find_sheet_members(archive: ZipFile) -> dict[str, str]:
    """Return the name of the archive member that holds each sheet."""
    relationships = _parse_member(archive, "xl/_rels/workbook.xml.rels")
    targets_by_id = {link.get("Id"): link.attrib["Target"] for link in relationships}
    members_by_sheet: dict[str, str] = {}
    for sheet in _parse_member(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        relationship_id = next((value for name, value in sheet.items() if name.endswith("}id")), None)
        target = targets_by_id.get(relationship_id, "").removeprefix("/").removeprefix("xl/")
        members_by_sheet.setdefault(sheet.attrib["name"], f"xl/{target}")
    return members_by_sheet


def _read_shared_string_sizes(archive: ZipFile) -> list[int]:
    """Return the size in bytes of each shared string."""
    # calamine ignores the case of a member's name.
    member = next((name for name in archive.namelist() if name.lower() == "xl/sharedstrings.xml"), None)
    if member is None:
        return []
    sizes = []
    for string in _iterate_children(archive, member, "sst"):
        sizes.append(len("".join(string.itertext()).encode()))
        check_limit("shared string count", len(sizes), MAX_ROWS)
    return sizes


def _read_number_formats(archive: ZipFile) -> dict[str, str]:
    """Return PERCENT_FORMAT or the padding zeros by style index, for the styles that have either."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    stylesheet = _parse_member(archive, "xl/styles.xml")
    codes_by_id = _BUILT_IN_FORMAT_CODES | {
        element.get("numFmtId", ""): element.get("formatCode", "")
        for element in stylesheet.iterfind("{*}numFmts/*")
    }
    formats_by_id = {format_id: _classify_format(code) for format_id, code in codes_by_id.items()}
    formats_by_style = {}
    for index, style in enumerate(stylesheet.iterfind("{*}cellXfs/*")):
        if number_format := formats_by_id.get(style.get("numFmtId", "")):
            formats_by_style[str(index)] = number_format
    return formats_by_style


def _classify_format(code: str) -> str | None:
    """Return PERCENT_FORMAT, the padding zeros, or None for any other number format."""
    positive_section = _FORMAT_LITERAL_PATTERN.sub("", code).partition(";")[0]
    if "%" in positive_section:
        return PERCENT_FORMAT
    return positive_section if re.fullmatch("00+", positive_section) else None
