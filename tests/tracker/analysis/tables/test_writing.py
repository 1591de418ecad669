import csv
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from drivers.errors import InputError
from tracker.analysis.tables.numbers import numbers_of
from tracker.analysis.tables.reading import read_table
from tracker.analysis.tables.writing import write_table

TEXTS = st.text(st.sampled_from("=+-@'\",;|\t\r\n <>/.0179eNAxé中"), max_size=8).map(str.strip)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=60)
@given(TEXTS.filter(bool), st.lists(st.tuples(TEXTS, NUMBERS), min_size=1, max_size=4))
@example("0;", [(";", 0.0)])
@example("007", [("=x", 1.234), ("'=x", -5), ("+/+", 1e22), ("NA", 0.5)])
def test_what_is_written_is_read_back(tmp_path_factory, strain, rows):
    path = tmp_path_factory.mktemp("round") / "t.csv"
    notes, speeds = zip(*rows, strict=True)
    write_table(pd.DataFrame({"strain": strain, "notes": notes, "speed": speeds, "length": 0.5}), path)
    table = read_table(path, use=["speed"])
    assert table.labels.tolist() == [unicodedata.normalize("NFC", strain)] * len(rows)
    assert table.details["notes"].tolist() == list(notes)
    assert table.values[:, 0].tolist() == list(speeds)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row[:2] if cell.startswith(tuple("=+-@"))]


@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", "'.", "\xa0,"]))
def test_every_spelling_of_a_number_gives_its_value(thousandths, marks):
    cell = f"{thousandths / 1000:,.3f}".translate(str.maketrans(",.", marks))
    assert numbers_of([cell], marks[1]).tolist() == [thousandths / 1000]


def test_other_programs_read_it(tmp_path):
    write_table(pd.DataFrame({"file": ["a"], "-x": [-1.5], "y": [np.nan]}), tmp_path / "plain.csv")
    assert (tmp_path / "plain.csv").read_bytes() == b"file,'-x,y\r\na,-1.5,\r\n"
    write_table(pd.DataFrame({"file": ["é"]}), tmp_path / "accents.csv")
    assert (tmp_path / "accents.csv").read_bytes() == "\ufefffile\r\né\r\n".encode()
    assert pd.read_csv(tmp_path / "accents.csv").to_dict("list") == {"file": ["é"]}


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "t.csv").write_text("mine")
    with pytest.raises(InputError, match="never overwritten"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "mine"
