"""Source to machine code. It knows nothing of windows or sockets.

`pipeline` lists what happens to a game, in order; start there. Below it, each package imports
only those further down:

| Package | Job |
|---|---|
| `backend` | IR to LLVM IR and objects, or to WGSL |
| `passes` | IR to IR |
| `game` | Components, systems and views: their effects, rights and order |
| `check` | Syntax to typed IR |
| `frontend` | Source to syntax and declarations |
| `ir` | The typed program |
| `syntax` | The tree, declarations and diagnostics |

`incremental`, above `pipeline`, runs it on only the routines that an edit reaches.

This file imports nothing, and nor does any subpackage's `__init__.py`: a cached start reads an
object file through `backend` without loading the checker.
"""
