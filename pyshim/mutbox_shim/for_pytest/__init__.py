"""The adapter for pytest. switched and plain are the plugins that mutbox names on its command line."""
