import pytest

from shop.cart import Cart


@pytest.fixture
def cart():
    return Cart({"tea": 450, "kettle": 6000})


def test_total_includes_shipping(cart):
    cart.add("tea", 2)
    assert cart.total() == 1390


def test_coupon_lowers_the_total(cart):
    cart.add("kettle")
    assert cart.total("SAVE10") == 5400


def test_quantity_must_be_positive(cart):
    with pytest.raises(ValueError):
        cart.add("tea", 0)
