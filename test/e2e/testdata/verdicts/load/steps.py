def steps_down(start):
    steps = 0
    while start > 0:
        start -= 1
        steps += 1
    return steps


def checksum(limit):
    return sum(number % 7 for number in range(limit))
