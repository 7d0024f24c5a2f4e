package runner

import (
	"strings"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

var splitShop = unitsFrom(".", outermostNames([]string{"src/shop/a.py", "till.py"}, []string{"src", "."})).Split

func TestAnEditChangesOnlyItsOwnUnits(t *testing.T) {
	const (
		code   = "import os\n\nLIMIT = 1\n\n\ndef f(a=2):\n    '''Doc.'''\n    return 3\n\n\n@jit\ndef g():\n    return 4\n"
		method = "class A:\n    def f(self, a=2):\n        '''Doc.'''\n        return 3\n"
		test   = "import shop\n\nCASES = [5]\n\n\ndef helper():\n    return 6\n\n\nclass TestA:\n    @pytest.mark.parametrize('n', [7])\n    def test_a(self, n):\n        pass\n"
	)
	langtest.CheckUnits(t, splitShop, []langtest.Edit{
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
		{File: "shop.py", Text: method, Old: "a=2", New: "a=0", Changes: "A.f"},
		{File: "shop.py", Text: method, Old: "Doc", New: "Other", Changes: "A.f"},
		{File: "shop.py", Text: "def __eq__(a: int = B) -> bool:\n    pass\n", Old: "int", New: "int | None", Changes: "__eq__"},
		{File: "shop.py", Text: "def __eq__(a: int = B) -> bool:\n    pass\n", Old: "B", New: "C", Changes: "__eq__ frame"},
		{File: "shop.py", Text: "def __eq__(a: int = B) -> bool:\n    pass\n", Old: "int", New: "add(int)", Changes: "__eq__ frame"},
		{File: "shop.py", Text: method, Old: "Doc", New: ">>> 1", Changes: "A.f class.A"},
		{File: "shop.py", Text: method, Old: "A:\n", New: "A:\n    'Doc.'\n", Changes: "shop.py.A"},
		{File: "shop.py", Text: method, Old: "A:\n", New: "A:\n    @property\n    def g(self):\n        pass\n", Changes: "A.g"},
		{File: "shop.py", Text: method, Old: "A:\n", New: "A:\n    def __len__(self):\n        pass\n", Changes: "A.__len__ class.A"},
		{File: "shop.py", Text: method, Old: "A:\n", New: "A:\n    if X:\n        def g(self):\n            pass\n", Changes: "A A.__subclasses__ A.g class.A frame"},
		{File: "shop.py", Text: "class A: ...\nclass B: ...\n", Old: "A: ...\nclass B", New: "B: ...\nclass A", Changes: "A.__subclasses__ B.__subclasses__"},
		{File: "shop.py", Text: method, Old: "return 3", New: "yield 3", Changes: "A.f"},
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

func TestAnImportOrAConstantBelongsToTheCodeThatSpellsIt(t *testing.T) {
	const (
		code   = "import os\n\nimport attr\n\nLIMIT = 1\nDEBUG = 2\n\n\ndef f():\n    return floor(LIMIT), os, attr\n\n\nclass A(Base):\n    pass\n"
		barrel = "from .a import b\n\n__all__ = ['b']\n"
		test   = "from shop import f\n\n\ndef test_f():\n    f()\n\n\ndef test_g():\n    g()\n"
	)
	const file = "shop/a.py"
	langtest.CheckUnits(t, splitShop, []langtest.Edit{
		{File: file, Text: code, Old: "os\n", New: "os\nfrom math import floor\n", Changes: "f shop/a.py floor"},
		{File: file, Text: code, Old: "os\n", New: "os\nfrom shop.b import floor\n", Changes: "f shop/a.py shop/a.py floor"},
		{File: file, Text: code, Old: "os\n", New: "os\nfrom .b import ceil as floor\n", Changes: "f floor shop/a.py"},
		{File: file, Text: code, Old: "os\n", New: "os\nfrom numpy import floor\n", Changes: "f frame shop/a.py floor"},
		{File: file, Text: code, Old: "os\n", New: "os\nfrom .b import Base\n", Changes: "frame shop/a.py shop/a.py Base"},
		{File: file, Text: code, Old: "os\n", New: "os\nfrom .local import USE_TZ\n", Changes: "frame shop/a.py"},
		{File: file, Text: code, Old: "os\n", New: "os\nif TYPE_CHECKING:\n    import numpy\n", Changes: ""},
		{File: file, Text: code, Old: "os\n", New: "os\nif not TYPE_CHECKING:\n    import numpy\n", Changes: "frame"},
		{File: file, Text: code, Old: "= 1", New: "= [0, 'a']", Changes: "LIMIT"},
		{File: file, Text: code, Old: "= 1", New: "= g()", Changes: "LIMIT frame"},
		{File: file, Text: code, Old: "import os", New: "from os import os", Changes: "f shop/a.py os"},
		{File: file, Text: code, Old: "import os", New: "import os\nimport os.path", Changes: "f shop/a.py os.path"},
		{File: file, Text: code, Old: "os\n", New: "os\nfrom till import floor\n", Changes: "f shop/a.py shop/a.py floor"},
		{File: file, Text: code + "if X:\n    LIMIT = 5\n", Old: "= 1", New: "= 0", Changes: "frame"},
		{File: file, Text: code + "from b import *\n", Old: "= 1", New: "= 0", Changes: "frame"},
		{File: file, Text: code, Old: "= 2", New: "= 0", Changes: "frame"},
		{File: file, Text: code + "A.b = 1\n", Old: "= 1", New: "= 0", Changes: "frame"},
		{File: "shop/__init__.py", Text: barrel, Old: "b\n\n__all__ = ['b'", New: "b, c\n\n__all__ = ['b', 'c'", Changes: "__all__.c c shop/__init__.py"},
		{File: "conftest.py", Text: barrel, Old: "b\n", New: "b, c\n", Changes: "conftest.py frame"},
		{File: "test_a.py", Text: test, Old: "import f", New: "import f, g", Changes: "test_g"},
		{File: "test_a.py", Text: test, Old: "import f", New: "import f, a_fixture", Changes: "test_a.py"},
	})
	for name, want := range map[string]bool{"shop/new.py": true, "conftest.py": false, "shop/__init__.py": false} {
		if frame, _ := splitShop(name, []byte("import os\n\n\ndef f():\n    return os\n")); frame == "" != want {
			t.Errorf("%s has the frame %q", name, frame)
		}
	}
}

func TestAClassIsAUnitIfDefiningItRunsNoCodeOfTheProject(t *testing.T) {
	const start = "import enum\nfrom dataclasses import dataclass\n\nfrom .b import Field, KeyError\n\nX = f(enum, dataclass, Field, KeyError)\n\n\n" +
		"class Fault(Exception):\n    pass\n\n\nclass Plugin:\n    def __init_subclass__(cls):\n        pass\n\n\n"
	before, _ := splitShop("shop/a.py", []byte(start))
	for class, want := range map[string]bool{
		"class A:\n    'Doc.'\n    size: int = 1\n    def __init__(self, n=0): self.n = f(n)": true,
		"class A(Fault, ValueError): ...":                  true,
		"class A(enum.Enum):\n    RED = 1":                 true,
		"@dataclass(frozen=True)\nclass A:\n    n: int":    true,
		"@dataclass\nclass A(Fault):\n    n: int":          false,
		"@register\nclass A: pass":                         false,
		"@dataclasses.dataclass\nclass A: pass":            false,
		"class A(enum.Enum):\n    def __init__(self): f()": false,
		"class A(Fault, enum.Enum): pass":                  false,
		"class A(Plugin): pass":                            false,
		"class A(Field): pass":                             false,
		"class A(KeyError): pass":                          false,
		"class A(enum.Enum('B', f())): pass":               false,
		"class A(metaclass=enum.EnumMeta): pass":           false,
		"class A:\n    n = X":                              false,
		"class A:\n    n: f()":                             false,
		"class A:\n    def g(self, n=X): pass":             false,
		"class A:\n    @route\n    def g(self): pass":      false,
	} {
		if after, _ := splitShop("shop/a.py", []byte(start+class+"\n")); after == before != want {
			t.Errorf("%q gives the frame %q", class, after)
		}
	}
}

func TestATestLeadsToItsFileAndFunction(t *testing.T) {
	setup, unit := unitsFrom("api", nil).OfTest(model.Test{File: "tests/t.py", Function: "tests/t.py::Child::test_a"})
	if setup != "api/tests/t.py" || unit != "Child.test_a" {
		t.Errorf("got %q and %q", setup, unit)
	}
}

func TestOnlyAConstantThatIsJustAPatternHasAName(t *testing.T) {
	for code, want := range map[string]string{
		"WORD = re.compile('a+', re.I)":                                 "WORD",
		"class A:\n    _word = re.compile('a+')":                        "A._word",
		"class A(ABC): pass\nclass B(A):\n    WORD = re.compile('a+')":  "B.WORD",
		"class A(Enum): pass\nclass B(A):\n    WORD = re.compile('a+')": "",
		"class A:\n    regex = re.compile('a+')":                        "",
		"WORD = add(re.compile('a+'))":                                  "",
		"WORD = re.compile(add('a+'))":                                  "",
		"WORD = OTHER = re.compile('a+')":                               "",
	} {
		source, err := mutators.Decode("a.py", []byte(code+"\n"))
		testkit.Must(t, err)
		at := strings.Index(code, "a+")
		if got := unitsFrom(".", nil).PatternOf(&model.Mutant{Mutant: model.Edit{Start: at, End: at + 2}, Source: source}); got != want {
			t.Errorf("%q gives %q", code, got)
		}
	}
}
