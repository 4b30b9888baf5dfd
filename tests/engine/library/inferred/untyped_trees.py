"""A class with no annotations that refers to itself."""


class Node:
    def __init__(self, value, left=None, right=None):
        self.value = value
        self.left = left
        self.right = right


class Tree:
    def __init__(self):
        self.root = None

    def add(self, value):
        self.root = self._add(self.root, value)

    def _add(self, node, value):
        if node is None:
            return Node(value)
        if value < node.value:
            node.left = self._add(node.left, value)
        else:
            node.right = self._add(node.right, value)
        return node


def walk(node):
    if not node:
        return []
    return walk(node.left) + [node.value] + walk(node.right)


def height(node):
    return 0 if node is None else 1 + max(height(node.left), height(node.right))


def main():
    t = Tree()
    for v in [5, 2, 8, 1]:
        t.add(v)
    print(walk(t.root), height(t.root), t.root.left.value)
