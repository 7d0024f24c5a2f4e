def has_room(count):
    return count < 10


def is_empty(items):
    return not items
