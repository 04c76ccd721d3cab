"""One module per command, imported only when that command runs.

A module has `configure(parser)` and `run(arguments) -> Report`; the first line of its docstring is its
help. `INTERNAL = True` keeps it out of the help, and `run` may then return a bare exit code. A trailing
underscore in a module's name is not part of the command's.
"""
