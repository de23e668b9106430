"""Strategies that spoil a sound input a little, which reaches deeper into a reader than noise does.

FUZZ_TIMES=100 python -m pytest tests/fuzz    tries a hundred times as many inputs.
"""

import copy
import os
from functools import reduce
from operator import getitem

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

TOKENS = [bytes([mark]) for mark in b",;\t |\n\r\"'#%.-+e09x([{}]<>@\\$=\0\x1a\x7f\x80\xff"]
TOKENS += [text.encode() for text in ("µ", "²", "İ", "\ufeff", "\u2028", "1e999", "nan", "9" * 30)]
TOKENS += [b"\xff\xfe", b"\xff" * 4, bytes(4), b"\\ud800", b"\\u0000"]
NUMBERS = [0, -1, 1, 0.5, 1e-320, 1e308, -1e308, 2**31, 2**63, 10**400, float("nan"), float("inf")]
TEXTS = ["", " ", "x", "\0", "\ud800", "²", "../a", "a" * 300, "0001-01-01", "9999-12-31T23:59:59-23:00"]
ODD = [*NUMBERS, *TEXTS, None, True, [], {}, [[]], [None], {"": {}}]


def seeded(examples):
    return settings(
        max_examples=examples * int(os.environ.get("FUZZ_TIMES", 1)),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def damaged_bytes(draw, samples):
    data = samples[draw(st.integers(0, len(samples) - 1))]
    for _ in range(draw(st.integers(1, 4))):
        start, new = draw(st.integers(0, len(data))), draw(st.sampled_from(TOKENS) | st.binary(max_size=2))
        cut = draw(st.sampled_from([len(new), len(new), 0, 5, len(data)]))
        data = data[:start] + new + data[start + cut :]
    return data


def places_in(value):
    children = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for step in children:
        yield (step,)
        yield from ((step, *rest) for rest in places_in(value[step]))


@st.composite
def damaged_values(draw, *samples):
    """Plain data with one value changed or left out."""
    sample = copy.deepcopy(draw(st.sampled_from(samples)))
    *parents, last = draw(st.sampled_from(list(places_in(sample))))
    parent = reduce(getitem, parents, sample)
    parent[last] = draw(st.sampled_from([*ODD, ...]))
    if parent[last] is ...:
        del parent[last]
    return sample
