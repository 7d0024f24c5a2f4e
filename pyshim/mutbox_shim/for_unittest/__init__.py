"""The adapter for unittest, and for Django's test runner, which is built on it.

The project's own command starts the tests, so its settings, loader, runner and result class all stay in force.
Session hooks the place where that command finally runs its suite.
"""
