def ships_free(total):
    return total >= 50
