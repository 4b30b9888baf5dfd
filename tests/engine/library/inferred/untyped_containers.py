"""Empty containers that other functions fill."""

# ruff: noqa: RET504

import heapq
from collections import defaultdict, deque


def add(xs, x):
    xs.append(x)


def fibm(n, memo=None):
    if memo is None:
        memo = {}
    if n in memo:
        return memo[n]
    memo[n] = n if n < 2 else fibm(n - 1, memo) + fibm(n - 2, memo)
    return memo[n]


def group(words):
    d = defaultdict(list)
    for w in words:
        d[len(w)].append(w)
    return d


def buckets(xs):
    b = [[] for _ in range(3)]
    for x in xs:
        b[x % 3].append(x)
    return b


def half(n: int):
    n = n / 2
    return n


def dp(n):
    t = [0] * n
    t[1] = 1.5
    return t[1]


def graph(edges):
    g = {}
    for a, b in edges:
        if a not in g:
            g[a] = []
        g[a].append(b)
    return g


def main():
    xs = []
    add(xs, "a")
    h = []
    heapq.heappush(h, (1, "a"))
    q = deque()
    q.append((1, 2))
    print(
        xs,
        fibm(30),
        dict(group(["a", "bb"])),
        buckets([1, 2, 4]),
        half(3),
        dp(3),
        graph([(1, 2)]),
        h,
        q,
    )
