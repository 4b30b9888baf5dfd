"""Converting, narrowing and inspecting values that are already checked.

These rules need only a `Builder`, so generated code can use them. Read `coercion` first.
"""
