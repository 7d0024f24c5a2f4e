import shop


def test_scaled():
    assert shop.scaled(20) == shop.capped(23)


def test_fee():
    assert shop.fee(50) == 0


def test_bulk():
    assert shop.is_bulk(11)


def test_few(count):
    assert shop.is_few(count) == (count < 4)


def test_adult():
    with open("age.txt") as file:
        assert shop.is_adult(int(file.read()))


def test_double():
    assert shop.double(4) == 8


# room for a test
