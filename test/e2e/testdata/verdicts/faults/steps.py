def first():
    return True


def unchecked():
    return True


def third():
    return True


def at_the_gate():
    return True


def fifth():
    return True


def unchecked_at_the_gate():
    return True


def uncalled():
    return True
