package cargo

import (
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/model"
)

func TestOnlyTestsAreUnits(t *testing.T) {
	const code = "pub fn f() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { check(2); b(); }\n    #[test]\n    fn b() { check(3); }\n}\n"
	langtest.CheckUnits(t, splitTests, []langtest.Edit{
		{File: "src/lib.rs", Text: code, Old: "1", New: "0", Changes: "frame"},
		{File: "src/lib.rs", Text: code, Old: "2", New: "0", Changes: "a"},
		{File: "src/lib.rs", Text: code, Old: "3", New: "0", Changes: "frame"},
		{File: "src/lib.rs", Text: code, Old: "    #[test]", New: "    #[should_panic]\n    #[test]", Changes: "a"},
		{File: "src/lib.rs", Text: code, Old: "    #[test]", New: "    #[test]\n    fn c() {}\n\n    #[test]", Changes: "c"},
		{File: "shop/tests/it.rs", Text: code, Old: "1", New: "0", Changes: "tests/it.rs"},
	})
	if setup, unit := units.OfTest(model.Test{File: "it/tests/it.rs", Name: "tests::a"}); setup != "tests/it.rs" || unit != "a" {
		t.Errorf("got %q and %q", setup, unit)
	}
}
