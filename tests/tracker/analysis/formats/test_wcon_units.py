import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.analysis.formats.wcon.units import parse_unit

# In µm or seconds, with the power of length and of time.
TERMS = {
    "mm": (1e3, 1, 0), "Mm": (1e12, 1, 0), "\N{MICRO SIGN}m": (1, 1, 0),
    "Microns": (1, 1, 0), "nanometres": (1e-3, 1, 0), "in": (25_400, 1, 0), "min": (60, 0, 1),
    "msec": (1e-3, 0, 1), "Ks": (1e3, 0, 1), "d": (86_400, 0, 1), "0.04": (0.04, 0, 0), "1e-3": (1e-3, 0, 0),
    "%": (0.01, 0, 0), "ms": (1e-3, 0, 1), "\N{GREEK SMALL LETTER MU}m": (1, 1, 0),
}  # fmt: skip
FACTORS = st.tuples(st.sampled_from("*/"), st.sampled_from(sorted(TERMS)), st.integers(-2, 2))


@given(st.lists(FACTORS, max_size=3), st.sampled_from(["", " "]))
def test_a_compound_is_the_product_of_its_terms(factors, space):
    text = "1" + "".join(
        f"{space}{sign}{space}{term}" + f"^{power}" * (power != 1) for sign, term, power in factors
    )
    powers = [(TERMS[term], power if sign == "*" else -power) for sign, term, power in factors]
    size = math.prod(term[0] ** power for term, power in powers)
    if 1e-29 < size < 1e29:
        length, time = (sum(term[kind] * power for term, power in powers) for kind in (1, 2))
        assert parse_unit(text) == pytest.approx((size, length, time, 0), rel=1e-9, abs=0)


@given(st.text("ms*/^-+.e019% ²µ\0\n٣线"))
def test_any_text_gives_a_usable_size_or_a_reason(text):
    with suppress(ValueError):
        assert 0 < parse_unit(text).size < math.inf


@pytest.mark.parametrize(
    "text", ["msecond", "millis", "MM", "mm/", "mm^0.5", "s/0", "0*s", "-1*mm", "1e999", "C"]
)
def test_what_is_no_length_or_time_is_refused(text):
    with pytest.raises(ValueError, match=r"is not a|zero or enormous"):
        parse_unit(text)
