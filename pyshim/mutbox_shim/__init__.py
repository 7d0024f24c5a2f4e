"""The part of mutbox that runs inside the project's interpreter.

These modules know no test framework. The adapter for one is in a package named for it, such as for_pytest.

boot, catalog, loader, tracing, exposure, command and lints load in every child process. They import only what a bare
interpreter has loaded already, because tests may check which modules a program imports.
"""
