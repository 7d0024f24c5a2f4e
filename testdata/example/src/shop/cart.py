from collections import Counter

from shop.price import discount, shipping


class Cart:
    def __init__(self, prices):
        self.prices = prices
        self.items = Counter()

    def add(self, name, quantity=1):
        if quantity < 1:
            raise ValueError(quantity)
        self.items[name] += quantity

    def remove(self, name):
        self.items.pop(name)

    def total(self, coupon=None):
        goods = sum(self.prices[name] * quantity for name, quantity in self.items.items())
        if coupon:
            goods -= discount(goods, coupon)
        return goods + shipping(goods)
