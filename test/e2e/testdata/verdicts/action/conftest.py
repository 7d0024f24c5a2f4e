import pytest


@pytest.fixture
def count():
    return 3
