"""Values that may be `None`, used with no test."""

# ruff: noqa: B023, C416, RET503


def find(xs, x):
    for i, y in enumerate(xs):
        if x == y:
            return i


def attempt(f):
    try:
        print(f())
    except (TypeError, AttributeError) as e:
        print(type(e).__name__, e)


def maybe(n):
    return [n] if n else None


def pair(n):
    return (n, n) if n else None


def unpack(n):
    a, b = pair(n)
    return a + b


def main():
    for n in (1, 0):
        attempt(lambda: find([1], n) + 1)
        attempt(lambda: find([1], n) < 1)
        attempt(lambda: maybe(n)[0])
        attempt(lambda: [x for x in maybe(n)])
        attempt(lambda: maybe(n).pop())
        attempt(lambda: unpack(n))
        attempt(lambda: len(maybe(n)))
