import csv
import io
import zipfile

import numpy as np
import openpyxl
import pytest

from drivers.errors import InputError
from tests.shared import DATA, needs_shared
from tracker.analysis.tables import sheets
from tracker.analysis.tables.reading import read_table

HEADER = ["strain", "worm_id", "length_um", "speed"]
ROWS = [["N2", 7, 1234.5, -0.25], ["Zoë", 8, 987.25, 1.125], ["NA", 9, 1100, None], ["+/+", 3, 1050.75, 2.5]]
VALUES = [[1234.5, -0.25], [987.25, 1.125], [1100, np.nan], [1050.75, 2.5]]


def typed(separator=",", number=str, rows=ROWS):
    text = io.StringIO()
    spelled = [[*row[:2], *("" if cell is None else number(cell) for cell in row[2:])] for row in rows]
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([HEADER, *spelled])
    return text.getvalue()


def german(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


CLEAN = typed()
TOP, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **options):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / "t.csv", *arguments, **options)

    return read


def workbook(**rows_by_sheet):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in rows_by_sheet.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": typed(";", lambda value: str(value).replace(".", ",")),
    "points between thousands": typed(";", german),
    "quoted decimal commas": typed(",", german),
    "commas between thousands": typed("\t", "{:,}".format),
    "spaces between thousands": typed(";", lambda value: german(value).replace(".", "\u202f")),
    "powers and a true minus": typed(number=lambda value: f"{value:.6E}".replace("-", "−", value < 0)),
    "full-width digits": CLEAN.replace("-0.25", "\uff0d\uff10\uff0e\uff12\uff15"),
    "sep line": "sep=|\r\n" + typed("|"),
    "titles": "Assay of 2 January\nTemperature,20\nStrain:,several,Rig,2\n\n" + CLEAN,
    "empty rows and columns": "".join(f",{line},,\n,,,,,,\n" for line in CLEAN.splitlines()),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": typed("\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "header case and spaces": " Strain , Worm ID ,length_um , speed\n" + BODY,
    "header of two rows": "strain,worm_id,Body,\n,,length_um,speed\n" + BODY,
    "repeated header": CLEAN.replace("NA,", f"{TOP}\nNA,"),
    "units": f"{TOP}\n,,µm,µm/s\n{BODY}",
    "summary and footnote": CLEAN + "Mean,,1093.1,1.1\nSD,,104.6,1.4\nMeasured by Zoë\n",
    "error cell": CLEAN.replace("1100,", "1100,#DIV/0!"),
    "infinity": CLEAN.replace("1100,", "1100,-inf"),
    "stray text": CLEAN.replace("1100,", "1100,lost"),
    "workbook": workbook(About=[["Notes"], ["None yet"]], Data=[["Title"], [], HEADER, *ROWS]),
    "workbook of text": workbook(Data=csv.reader(io.StringIO(typed(";", german)), delimiter=";")),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, name):
    table = read(SAVED[name])
    assert table.features == ("length_um", "speed")
    assert table.labels.tolist() == ["N2", "Zoë", "NA", "+/+"]
    assert table.names.tolist() == ["7", "8", "9", "3"]
    np.testing.assert_array_equal(table.values, VALUES)


REFUSED = {
    "is empty": "",
    "no rows under its header": TOP,
    "has no header": "N2,1.5,2.5\nN2,1.6,2.1\nCB,1.1,2.2\n",
    "row 2, column 'area': 1,234 may have decimals or thousands": "strain\tarea\nN2\t1,234\nCB\t2,345\n",
    "1.234 may have decimals or thousands": "strain;area\nN2;1.234\nCB;987\n",
    "row 2: there are 3 cells, but the header has 2": "strain,speed\nN2,1,5\nCB,2,25\n",
    "line 3: a cell cannot be read": CLEAN.replace("Zoë", '"Zoë'),
    "two different columns named 'speed'": CLEAN.replace("length_um", "speed"),
    "row 6: a second header": CLEAN + "strain,worm_id,speed,length_um\nN2,1,2,3\n",
    "no column of measurements": "strain,notes\nN2,slow\nCB,fast\n",
    "each label only once": "strain,speed\nN2,1.5\n,1.6\nCB,2.5\n,2.6\n",
    "no column 'strain'. Its columns are: diet, speed": "diet,speed\nrich,1.5\nrich,2\npoor,1\n",
    "is a recording": b"\x89HDF\r\n",
    "old or password-protected": b"\xd0\xcf\x11\xe0\xa1",
    "is damaged": SAVED["workbook"][:900],
    "several sheets: 'A', 'B'": workbook(A=[HEADER, *ROWS], B=[HEADER, *ROWS]),
    "formula =C2/2 has no saved result": workbook(A=[HEADER, ["N2", 1, 4.5, "=C2/2"], *ROWS]),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_unclear_is_refused_with_its_cause(read, cause):
    with pytest.raises(InputError, match=cause):
        read(REFUSED[cause])


def test_a_table_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_CELLS", 15)
    with pytest.raises(InputError, match="more than 15 cells"):
        read(CLEAN)


def test_notes_say_what_was_passed_over(read):
    assert "'lost' (row 4, speed)" in read(SAVED["stray text"]).notes[0]
    assert read(SAVED["summary and footnote"]).notes == (
        "Left out rows 6, 7: a summary of other rows.",
        "Left out row 8: no measurement.",
    )


def test_a_formula_gives_its_saved_result_and_a_name_stays_text(read):
    original = zipfile.ZipFile(io.BytesIO(workbook(A=[HEADER, ["=x", 1, 4.5, "=C2/2"], *ROWS])))
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as copy:
        for name in original.namelist():
            copy.writestr(name, original.read(name).replace(b"C2/2</f><v />", b"C2/2</f><v>2.25</v>"))
    table = read(saved.getvalue())
    assert (table.labels[0], table.values[0].tolist()) == ("=x", [4.5, 2.25])


def test_a_strain_may_be_named_like_a_summary(read):
    table = read("strain,speed\nN2,1.5\nMax,2.5\nN2,1.25\nAverage,1.75\n")
    assert table.labels.tolist() == ["N2", "Max", "N2"]


def test_a_row_is_named_by_what_tells_it_apart(read):
    table = read("file,worm_id,speed\na,1,0.5\na,2,0.5\nb,3,0.5\n,4,0.5\n,,0.5\n")
    assert table.names.tolist() == ["a (1)", "a (2)", "b", "4", "row 6"]


def test_a_sheet_can_be_named(read):
    assert len(read(workbook(A=[HEADER, *ROWS], B=[HEADER, *ROWS[:3]]), sheet="b")) == 3


def test_spellings_of_one_strain_are_joined_but_genotypes_are_not(read):
    names = ["N2", "n2 ", "N2", "unc-2", "UNC – 2", "AA", "Aa", "aa", "007", "7"]
    table = read("strain,speed\n" + "".join(f"{name},0.5\n" for name in names))
    assert table.labels.tolist() == ["N2", "N2", "N2", "unc-2", "unc-2", "AA", "Aa", "aa", "007", "7"]
    assert table.notes[0].startswith("'n2' counted as 'N2'")


def test_an_animal_is_its_strain_and_id_whatever_the_label(read):
    rows = ["N2,1,fed,mon", "N2,1,starved,tue", "CB,1,fed,mon", "CB,,fed,tue", "CB,,fed,tue"]
    text = "strain,worm,food,day,speed\n" + "".join(f"{row},0.5\n" for row in rows)

    def pattern(names):
        return [names.tolist().index(name) for name in names]

    assert pattern(read(text, "Food").groups) == [0, 0, 2, 3, 4]
    by_day = read(text, group="day")
    assert (pattern(by_day.groups), pattern(by_day.animals)) == ([0, 1, 0, 1, 1], [0, 0, 2, 3, 4])


def test_days_are_read_without_the_time(read):
    text = "strain,Recording date,speed\nN2,2027-01-02T09:30,1.5\nN2,2.1.2027 9:30,2.5\nCB,,0.5\n"
    assert read(text).days.tolist() == ["2027-01-02", "2.1.2027", ""]
    assert read(text, group="").days is None
    assert read(text, "Recording date").days is None


def test_names_in_another_code_page_stay_apart(read):
    assert len(set(read("strain,speed\nŤ,1.5\nŹ,2.5\n".encode("cp1250")).labels)) == 2


def test_a_table_may_have_no_labels(read):
    assert read("speed,length\n1.5,900\n2.5,950\n").labels is None
    assert read(CLEAN, label=None).labels is None
    with pytest.raises(InputError, match=r"no column 'line'\. Its columns are: strain, worm_id, length_um"):
        read(CLEAN, "line")


def test_columns_may_be_named_by_numbers(read):
    assert read("0,1,2\n0.5,0.1,0.2\n0.3,0.4,0.6\n").features == ("0", "1", "2")


@needs_shared
def test_another_trackers_table_keeps_all_its_features():
    table = read_table(DATA / "tierpsy-3strains" / "sample_data.csv")
    assert (table.values.shape, table.label_column, len(set(table.labels))) == ((88, 500), "worm_strain", 3)
