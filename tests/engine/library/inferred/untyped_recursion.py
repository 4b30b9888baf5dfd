"""Recursive functions with no annotations."""


def fib(n):
    return fib(n - 1) + fib(n - 2) if n > 1 else n


def even(n):
    return True if n == 0 else odd(n - 1)


def odd(n):
    return False if n == 0 else even(n - 1)


def perms(xs):
    if len(xs) <= 1:
        return [xs]
    out = []
    for i, x in enumerate(xs):
        for p in perms(xs[:i] + xs[i + 1 :]):
            out.append([x] + p)
    return out


def dfs(graph, node, seen):
    seen.add(node)
    for other in graph[node]:
        if other not in seen:
            dfs(graph, other, seen)


def msort(xs):
    if len(xs) < 2:
        return xs
    a, b = msort(xs[: len(xs) // 2]), msort(xs[len(xs) // 2 :])
    out = []
    while a and b:
        out.append((a if a[0] < b[0] else b).pop(0))
    return out + a + b


def main():
    print(fib(10), even(7), perms([1, 2, 3]))
    seen = set()
    dfs({1: [2], 2: [3, 1], 3: []}, 1, seen)
    print(sorted(seen), msort([3, 1, 2]), msort(["b", "a"]), msort([]))
