"""Opens a file of any kind, and finds the sheet that holds its table."""

from pathlib import Path

from drivers.errors import InputError
from tracker.analysis.tables.columns import key_of
from tracker.analysis.tables.layout import Grid, grid_of
from tracker.analysis.tables.numbers import looks_numeric
from tracker.analysis.tables.sheets import Sheet, check_size
from tracker.analysis.tables.text_files import text_sheet
from tracker.analysis.tables.words import listed
from tracker.recording.files import open_to_read

OTHER_FILES = {
    b"\x89HDF": "is a recording, not a table. Make a table of features from it with `wormtrack features`",
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Excel file. Save it as plain .xlsx or CSV",
}


def grid_in(path: Path, label: str, name: str | None) -> tuple[Grid, str]:
    """The one sheet that holds a table, or the one whose table has the label; and what errors call it."""
    sheets = _sheets_of(path)
    named = [sheet for sheet in sheets if name is None or sheet.name.casefold() == name.casefold()]
    if not named:
        names = listed([repr(sheet.name) for sheet in sheets if sheet.name])
        advice = f"Its sheets are: {names}." if names else "It is not a workbook, so leave --sheet out."
        raise InputError(f"{path} has no such sheet. {advice}")
    grids, errors = {}, []
    for sheet in sorted(named, key=lambda sheet: -len(sheet.rows)):
        where = f"{path}, sheet '{sheet.name}'" if len(sheets) > 1 else str(path)
        try:
            grids[sheet.name] = grid_of(sheet, label, where), where
        except InputError as error:
            if not grids and len(sheet.rows) > 1:  # never pass over the largest for a smaller one
                raise
            errors.append(error)
    if not grids:
        raise errors[0]
    tables = [name for name, (grid, _) in grids.items() if _has_numbers(grid)] or list(grids)[:1]
    tables = [name for name in tables if key_of(label) in map(key_of, grids[name][0].columns)] or tables
    if len(tables) > 1:
        raise InputError(
            f"{path} has a table in several sheets: {listed([repr(name) for name in tables])}. "
            "Name one with --sheet, or put all the rows in one."
        )
    return grids[tables[0]]


def _has_numbers(grid: Grid) -> bool:
    return any(2 * sum(map(looks_numeric, cells[:50])) > len(cells[:50]) for cells in grid.columns.values())


def _sheets_of(path: Path) -> list[Sheet]:
    if path.is_dir():
        raise InputError(
            f"{path} is a folder, not a table. Make a table of its recordings with `wormtrack features`."
        )
    with open_to_read(path) as file:
        if problem := OTHER_FILES.get(file.peek(4)[:4]):
            raise InputError(f"{path} {problem}.")
        check_size(path, path.stat().st_size)
        content = file.read()
    if not content.startswith(b"PK\x03\x04"):
        return [text_sheet(path, content)]
    from tracker.analysis.tables.workbooks import workbook_sheets  # slow to load

    return workbook_sheets(path, content)
