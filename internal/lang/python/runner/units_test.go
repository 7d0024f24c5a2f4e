package runner

import (
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/model"
)

func TestAnEditChangesOnlyItsOwnUnits(t *testing.T) {
	const (
		code   = "import os\n\nLIMIT = 1\n\n\ndef f(a=2):\n    '''Doc.'''\n    return 3\n\n\n@jit\ndef g():\n    return 4\n"
		method = "class A:\n    def f(self, a=2):\n        '''Doc.'''\n        return 3\n"
		test   = "import shop\n\nCASES = [5]\n\n\ndef helper():\n    return 6\n\n\nclass TestA:\n    @pytest.mark.parametrize('n', [7])\n    def test_a(self, n):\n        pass\n"
	)
	langtest.CheckUnits(t, splitUnits, []langtest.Edit{
		{File: "shop.py", Text: code, Old: "3", New: "0", Changes: "f"},
		{File: "shop.py", Text: code, Old: "3", New: "3  # why\n    # and more", Changes: ""},
		{File: "shop.py", Text: code, Old: "= 1", New: "= 1\n# a note", Changes: ""},
		{File: "shop.py", Text: code, Old: "= 1", New: "= 0", Changes: "frame"},
		{File: "shop.py", Text: code, Old: "a=2", New: "a=0", Changes: "f"},
		{File: "shop.py", Text: code, Old: "def f", New: "def _h(n: int = 0) -> int:\n    return n\n\n\ndef f", Changes: "_h"},
		{File: "shop.py", Text: code, Old: "def f", New: "def _h(n=f()):\n    return n\n\n\ndef f", Changes: "_h frame"},
		{File: "shop.py", Text: code, Old: "def f", New: "def h(n):\n    return n\n\n\ndef f", Changes: "h"},
		{File: "shop.py", Text: code, Old: "def f", New: "def h(n=1 / LIMIT):\n    return n\n\n\ndef f", Changes: "frame h"},
		{File: "shop.py", Text: code, Old: "def f", New: "def pytest_configure():\n    pass\n\n\ndef f", Changes: "frame pytest_configure"},
		{File: "shop.py", Text: method, Old: "a=2", New: "a=0", Changes: "A.f frame"},
		{File: "shop.py", Text: method, Old: "Doc", New: "Other", Changes: "A.f frame"},
		{File: "shop.py", Text: method, Old: "return 3", New: "yield 3", Changes: "A.f frame"},
		{File: "shop.py", Text: code, Old: "4", New: "0", Changes: "frame"},
		{File: "test_a.py", Text: test, Old: "[7]", New: "[7, 8]", Changes: "TestA.test_a"},
		{File: "test_a.py", Text: test, Old: "pass\n", New: "pass\n\n\ndef test_b():\n    pass\n", Changes: "test_b"},
		{File: "test_a.py", Text: test, Old: "6", New: "0", Changes: "helper"},
		{File: "test_a.py", Text: test, Old: "helper()", New: "helper(n=1)", Changes: "helper test_a.py"},
		{File: "test_a.py", Text: test, Old: "[5]", New: "[0]", Changes: "test_a.py"},
		{File: "test_a.py", Text: test, Old: "CASES", New: "shop.CASES", Changes: "frame test_a.py"},
		{File: "test_a.py", Text: test, Old: "CASES = [5]", New: "shop.reset()", Changes: "frame test_a.py"},
		{File: "test_a.py", Text: test, Old: "CASES = [5]", New: "if shop:\n    shop.reset()", Changes: "frame test_a.py"},
	})
}

func TestATestLeadsToItsFileAndFunction(t *testing.T) {
	setup, unit := unitsFrom("api").OfTest(model.Test{File: "tests/t.py", Function: "tests/t.py::Child::test_a"})
	if setup != "api/tests/t.py" || unit != "Child.test_a" {
		t.Errorf("got %q and %q", setup, unit)
	}
}
