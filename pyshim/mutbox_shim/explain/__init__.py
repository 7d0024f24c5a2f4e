"""Why a mutant survived, and a test that kills it. `show` and `suggest` load these into a run of the tests."""
