"""A game's files beside those of its last build, compared by top-level statement.

| To | Read |
|---|---|
| Cut a file up | `chunks`, `python_chunks`, `tide_chunks` |
| Find what differs, and what may use it | `edits`, `visibility` |
| Choose the statements to run again | `statements`, `top_level`, `repeatable`, `redefinitions` |
| Give a kept program the new text | `edited_file`, `edited_tide` |
"""
