import json
import re

import numpy as np

from tracker.analysis.pages.page import write_page
from tracker.analysis.pages.parts import Bullets, Chart, Fact, Facts, Listing, Section

TEXT = "</script><blink>&\n2"


def test_users_text_is_inert_everywhere(tmp_path):
    trace = {
        "name": TEXT,
        "y": np.array([1, np.nan]),
        "text": np.array([TEXT]),
        "hovertemplate": "%{text}<br>",
    }
    parts = [
        TEXT,
        Facts([Fact(TEXT, TEXT, TEXT)]),
        Bullets(TEXT, [TEXT]),
        Listing(TEXT, [TEXT], [[TEXT]], TEXT),
        Chart(TEXT, {"data": [trace]}, TEXT),
    ]
    write_page(
        tmp_path / "p.html", TEXT, TEXT, [Section(TEXT, parts), Section("Nothing here", [])], data=[TEXT]
    )
    page = (tmp_path / "p.html").read_text("utf-8")
    assert "<blink>" not in page
    assert "Nothing here" not in page
    content = json.loads(re.search(r'id="content">(.*?)</script>', page)[1])
    inert = "&lt;/script&gt;&lt;blink&gt;&amp;<br>2"
    assert content["figures"][0]["data"] == [trace | {"name": inert, "y": [1, None], "text": [inert]}]
    assert content["data"] == [TEXT]


def test_a_page_holds_its_script_once_and_may_fetch_nothing(tmp_path):
    write_page(tmp_path / "p.html", "", "", [Section("A", [Chart("", {"data": []})] * 2)])
    page = (tmp_path / "p.html").read_text("utf-8")
    assert page.count("* plotly.js v") == 1
    assert "<script src" not in page
    assert "default-src 'none'" in page[:500]
