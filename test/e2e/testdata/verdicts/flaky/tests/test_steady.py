from till.prices import is_free, is_large, is_small, with_tip


def test_free():
    assert is_free(60)
    assert not is_free(10)


def test_tip():
    assert with_tip(10) == 15


def test_ordinary():
    assert not is_large(20)
    assert not is_small(20)
