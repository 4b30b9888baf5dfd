"""Finding a file's top-level statements without parsing all of it."""

import ast
import re

# Before each line that starts a statement, and before some that are inside a string or brackets.
MARGIN = re.compile(r"\n(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)")


def is_for_type_checker(statement: ast.AST) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test).endswith("TYPE_CHECKING")


def statements_with(word: str, text: str) -> list[ast.stmt]:
    """List at least the top-level statements that have a word, with any line numbers."""
    pieces = (each for each in MARGIN.split(text) if word in each)
    try:
        return [node for each in pieces for node in ast.parse(each).body]
    except SyntaxError:
        return ast.parse(text).body
