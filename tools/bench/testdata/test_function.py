def test_price_NUMBER():
    assert part.price_NUMBER([(10, 3), (9, 3), (10, 2)], False) == (74, "full")
    assert part.price_NUMBER([(7, 3)], True) == (10, "reduced")
    assert part.price_NUMBER([(4, 1)], False) == (2, "reduced")
    assert part.price_NUMBER([(5, 1)], False) == (12, "full")
    assert part.price_NUMBER([(9, 99)], False) == (500, "full")
