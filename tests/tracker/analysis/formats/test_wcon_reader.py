import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.errors import InputError
from tests.shared import needs_shared
from tests.tracker.analysis.formats.spec_files import REAL, spec_files, verdict
from tracker.analysis.formats.wcon import parts as wcon_parts
from tracker.analysis.formats.wcon import reader as wcon_reader
from tracker.analysis.formats.wcon.reader import read_wcon
from tracker.analysis.formats.wcon.shapes import even_midlines

UNITS = {"t": "s"} | dict.fromkeys(("x", "y", "ox", "oy", "cx", "cy", "px", "py"), "mm")
POINT = {"id": "1", "t": [0], "x": [1], "y": [2]}


def text_of(*records, units=None, **more):
    return json.dumps({"units": UNITS | (units or {}), "data": records, **more})


def saved(folder, *records, name="a.wcon", **more):
    (folder / name).write_text(text_of(*records, **more))
    return folder / name


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


@needs_shared
def test_the_specifications_files():
    verdicts = {path.name: verdict(path) for path in spec_files()}
    unread = {name: word for name, word in verdicts.items() if word != "read"}
    assert unread == {"minimax.wcon": "refused", "minimaxzipped.wcon.zip": "refused"}
    assert len(verdicts) > 125


@needs_shared
def test_a_real_file():
    (track,) = read_wcon(REAL)
    (record,) = wcon_parts.listed(json.loads(REAL.read_text())["data"])
    spine, outline = (
        np.array(record[x], float) + 1j * np.array(record[y], float) for x, y in (("x", "y"), ("px", "py"))
    )
    assert (len(track.time_s), track.head_is_known.sum(), track.time_s[-1]) == (820, 482, 32.1)
    assert np.nanmax(abs(track.midline_um - spine)[:, [0, -1]]) < 1e-6
    lengths_um = (abs(np.diff(line)).sum(axis=1) for line in (track.midline_um, spine))
    np.testing.assert_allclose(*lengths_um, rtol=0.005)
    across_um = abs(outline[:, 49:] - outline[:, 24:25]).min(axis=1)  # from one side to the other
    assert np.nanmedian(track.width_um[:, 24] / across_um) == pytest.approx(1, abs=0.05)
    strips_um2 = track.width_um.sum(axis=1) * abs(np.diff(track.midline_um)).mean(axis=1)
    assert np.nanmedian(track.area_um2 / strips_um2) == pytest.approx(1, abs=0.03)
    assert [track.details[key] for key in ("strain", "worm_id", "ventral_side")] == [
        "RB1374",
        "example:1",
        "clockwise",
    ]


def test_records_are_merged_in_order_and_ragged_midlines_resampled(tmp_path):
    late = {"id": 7, "t": [3, 4, 5], "x": [[0, 1, 4], [0, None, 4], []], "y": [[0, 0, 0], [0, 0, 0], []]}
    late |= {"head": ["R", "L", None], "ventral": "CW", "ox": [10, 10, 10], "oy": [1, 1, 1]}
    early = {"id": "7", "t": 1, "x": [0, 1, 2, 3, 4], "y": [0] * 5}
    one, other = read_wcon(saved(tmp_path, late, POINT, early, early, {**early, "x": None, "y": None}))
    assert one.time_s.tolist() == [1, 3, 4, 5]
    assert one.head_is_known.tolist() == [False, True, False, False]
    np.testing.assert_allclose(
        one.midline_um[:2], [np.linspace(0, 4000, 49), np.linspace(14_000, 10_000, 49) + 1000j]
    )
    np.testing.assert_allclose(one.centroid_um, [2000, 12_000 + 1000j, np.nan, np.nan])
    assert np.isnan(one.midline_um[2:]).all()
    assert (one.width_um, one.area_um2, one.brightness, one.is_touching) == (None,) * 4
    assert other.centroid_um == [1000 + 2000j]
    assert np.isnan(other.midline_um).all()


@pytest.mark.parametrize(("head", "side"), [("L", "clockwise"), ("R", "anticlockwise"), ("?", "unknown")])
def test_details(tmp_path, head, side):
    metadata = {"strain": "N2 ", "who": ["Ann", "\ud800"], "age": 60, "food": "", "protocol": {"odd": 1}}
    path = saved(tmp_path, POINT | {"head": head, "ventral": "CW"}, metadata=metadata, units={"age": "h"})
    assert read_wcon(path)[0].details == {
        "strain": "N2", "worm_id": "a:1", "age": "60 h", "food": "none", "ventral_side": side,
        "operator": "Ann; ?", "notes": "", "start_time": "",
    }  # fmt: skip


@pytest.mark.parametrize(
    "outline",
    [
        {"px": [[0, 2, 2, 0]], "py": [[0, 0, 0.5, 0.5]]},
        {"walk": [{"px": [0, 0, 0.5], "n": 10, "4": "VQMI"}]},  # right 4, up 1, left 4, down 1
    ],
)
def test_an_outline_gives_area_and_widths(tmp_path, outline):
    (track,) = read_wcon(saved(tmp_path, POINT | {"x": [[0, 1, 2]], "y": [[0.2] * 3]} | outline))
    assert (track.area_um2[0], track.centroid_um[0]) == pytest.approx((1e6, 1000 + 250j))
    np.testing.assert_allclose(track.width_um[0, 1:-1], 500)


@given(st.integers(7, 120), st.floats(0.1, 5), st.floats(0, 7), st.floats(1, 1.3))
@settings(max_examples=30)
def test_an_arc_is_resampled_onto_itself(count, bend_rad, turn_rad, unevenness):
    arc = np.exp(1j * (turn_rad + bend_rad * np.linspace(0, 1, count) ** unevenness))
    wanted = np.exp(1j * (turn_rad + np.linspace(0, bend_rad, 49)))
    assert abs(even_midlines(arc[None])[0] - wanted).max() < 0.01 * bend_rad


def test_pixels_need_a_scale_and_other_units_ignore_it(tmp_path):
    path = saved(tmp_path, POINT | {"t": [25]}, units={"x": "pixels", "t": "0.04*s"})
    with pytest.raises(InputError, match="--um-per-px"):
        read_wcon(path)
    (track,) = read_wcon(path, 3)
    assert (track.time_s, track.centroid_um) == (1, 3 + 2000j)


def test_parts_give_one_result_from_any_of_them_or_zipped(tmp_path):
    links = [{"current": "_0", "next": "_1"}, {"current": "_1", "prev": ["_0"], "next": ["_2"]}]
    links += [{"current": "a_2.wcon", "prev": ["a_1.wcon"], "next": None}]
    parts = [
        saved(tmp_path, POINT | {"t": [1]}, name=f"a_{n}.wcon", files=files, units={"t": f"{n + 1}*s"})
        for n, files in enumerate(links)
    ]
    members = {f"in/{part.name}": part.read_text() for part in parts} | {"__MACOSX/._a_0.wcon": "\0"}
    for path in (*parts, zipped(tmp_path / "a_0.wcon.zip", members)):
        (track,) = read_wcon(path)
        assert (track.time_s.tolist(), track.details["worm_id"]) == ([1, 2, 3], "a_0:1")
    parts[2].unlink()
    with pytest.raises(InputError, match=r"'a_2\.wcon' is missing"):
        read_wcon(parts[0])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (text_of(POINT)[:-5], "cut short"),
        ("[]", 'with "units" and "data"'),
        ("[" * 100_000, "hundreds deep"),
        (text_of({"id": "1", "t": [0], "x": [1]}), 'record 1 has no "y"'),
        (text_of(POINT | {"ox": [1]}), 'only one of "ox" and "oy"'),
        (text_of(POINT | {"t": [0, 1]}), '2 times, but 1 entries of "x"'),
        (text_of(POINT | {"x": [[1, 2]]}), '"x" has 2 points and "y" 1'),
        (text_of(POINT | {"t": [None]}), "missing time"),
        (text_of(POINT | {"x": ["1,5"]}), "other than numbers"),
        (text_of(POINT | {"head": "up"}), "not L, R or"),
        (text_of(POINT | {"walk": [{"px": [0, 0, 1], "n": 1e12, "4": "Mg"}]}), "of which 4 are given"),
        (text_of(POINT, POINT | {"x": [2]}), "two different positions at 0 s"),
        (text_of(POINT, units={"t": "frames"}), "'frames' is not a length or a time"),
        (text_of(POINT, units={"x": "s"}), "not a length"),
        (text_of(POINT | {"ox": [1], "oy": [1]}, units={"oy": None}), 'uses "oy", but'),
        (text_of(POINT, files={"current": "a.wcon", "next": "../b.wcon"}), "outside its own folder"),
        (text_of(POINT, files={"current": "a.wcon", "next": "C:b.wcon"}), "outside its own folder"),
        (text_of(POINT, **{"@wormtrack": {"version": 2}}), "Update wormtrack"),
    ],
    ids=lambda value: value[:20],
)
def test_a_defect_is_named(tmp_path, text, words):
    (path := tmp_path / "a.wcon").write_text(text)
    with pytest.raises(InputError, match=words):
        read_wcon(path)


def test_zips_and_limits(tmp_path, monkeypatch):
    def refusal(path):
        with pytest.raises(InputError) as error:
            read_wcon(path)
        return str(error.value)

    path, two = tmp_path / "a.wcon.zip", text_of(POINT, POINT | {"id": "2"})
    assert "no .wcon file" in refusal(zipped(path, {"a.txt": ""}))
    assert "separate experiments" in refusal(zipped(path, {"a.wcon": two, "b.wcon": two}))
    path.write_bytes(path.read_bytes()[:-30])
    assert "damaged" in refusal(path)
    monkeypatch.setattr(wcon_reader, "MAX_TIMES", 1)
    assert "more than 1 times" in refusal(zipped(path, {"a.wcon": two}))
    monkeypatch.setattr(wcon_reader, "MAX_WORMS", 0)
    assert "more than 0 worms" in refusal(path)
    monkeypatch.setattr(wcon_parts, "MAX_LISTS", 5)
    assert "more than 5 lists" in refusal(path)
    monkeypatch.setattr(wcon_parts, "MAX_BYTES", 1000)
    assert "GB of text" in refusal(zipped(path, {"a.wcon": " " * 1001}))


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["", "L", "mm", "a.wcon"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["t", "px", "next", "id"]), inner)
    ),
    max_leaves=5,
)
PLACES = [
    "id",
    "t",
    "x",
    "ox",
    "cy",
    "px",
    "head",
    "walk",
    "width",
    "area",
    "touching",
    "data",
    "files",
    "metadata",
]


@given(st.sampled_from(PLACES), JSON)
@settings(max_examples=80)
def test_any_value_anywhere_is_read_or_refused(tmp_path_factory, key, value):
    record = (
        POINT
        | dict.fromkeys(("x", "y", "px", "py"), ((0, 1, 3),))
        | dict.fromkeys(("ox", "oy", "cx", "cy"), (0,))
    )
    own = {"@wormtrack": {"version": 1, key: value}}
    units = {"width": "mm", "area": "mm^2"}
    path = saved(
        tmp_path_factory.getbasetemp(), record | own | {key: value}, units=units, **own, **{key: value}
    )
    with suppress(InputError):
        assert all((np.diff(track.time_s) > 0).all() for track in read_wcon(path))
