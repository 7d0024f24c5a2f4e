"""Values that are made only of scalars and plain containers, for Hypothesis to draw."""

from hypothesis import settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, database=None, max_examples=40, deadline=None)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=80) | st.binary(max_size=8)
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(scalars, inner), max_leaves=8
)
