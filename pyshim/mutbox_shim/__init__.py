"""The part of mutbox that runs inside the project's interpreter.

boot, catalog, loader, tracing, exposure, command and lints load in every child process. They import only what a bare
interpreter has loaded already, because tests may check which modules a program imports.
"""
