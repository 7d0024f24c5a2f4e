import pytest

from shop.price import discount, shipping


def test_small_orders_pay_shipping():
    assert shipping(1200) == 490


def test_large_orders_ship_free():
    assert shipping(8000) == 0


@pytest.mark.parametrize(("coupon", "saved"), [("SAVE10", 199), ("save25", 499)])
def test_coupon_takes_off_its_percentage(coupon, saved):
    assert discount(1999, coupon) == saved


def test_unknown_coupon_is_refused():
    with pytest.raises(ValueError):
        discount(1999, "FREEBIE")
