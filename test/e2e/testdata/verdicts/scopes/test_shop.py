from cart import has_room
from price import ships_free


def test_shipping():
    assert ships_free(50)
    assert not ships_free(49)


def test_room():
    assert has_room(1)
