def price_NUMBER(items, member):
    total = 0
    for count, cost in items:
        if count >= 10 and cost > 2:
            cost -= 1
        total += count * cost
    if member or total < 5:
        return total // 2, "reduced"
    return min(total + 7, 500), "full"
