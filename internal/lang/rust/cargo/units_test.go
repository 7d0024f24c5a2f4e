package cargo

import (
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/model"
	"mutbox/internal/project"
)

func TestAnEditChangesOnlyItsOwnUnits(t *testing.T) {
	const code = "pub fn f() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { check(2); b(); }\n    #[test]\n    fn b() { check(3); }\n}\n"
	units := unitsOf(&project.Tree{Code: []string{"src/lib.rs"}})
	langtest.CheckUnits(t, units.Split, []langtest.Edit{
		{File: "tests/fixtures/a.rs", Text: code, Old: "pub", New: "// A note.\npub", Changes: "frame"},
		{File: "tests/fixtures/a.rs", Text: code, Old: "1", New: "0", Changes: "frame"},
		{File: "src/lib.rs", Text: code, Old: "1", New: "0", Changes: "f"},
		{File: "src/lib.rs", Text: code, Old: "-> u8", New: "-> u16", Changes: "f"},
		{File: "src/lib.rs", Text: code, Old: "-> u8", New: "-> impl Copy", Changes: "f frame"},
		{File: "src/lib.rs", Text: code, Old: "pub", New: "// A note.\npub", Changes: ""},
		{File: "src/lib.rs", Text: code, Old: "pub", New: "/// Helps.\n#[inline]\nfn g(n: impl Copy) {}\npub", Changes: "g"},
		{File: "src/lib.rs", Text: code, Old: "pub", New: "/// ```\n/// g()\n/// ```\nfn g() {}\npub", Changes: "frame g"},
		{File: "src/lib.rs", Text: code, Old: "pub", New: "#[no_mangle]\nfn g() {}\npub", Changes: "frame g"},
		{File: "src/lib.rs", Text: code + "impl A {\n}", Old: "A {", New: "A {\n    fn g() {}", Changes: "A.g"},
		{File: "src/lib.rs", Text: code + "impl T for A {\n}", Old: "A {", New: "A {\n    fn g() {}", Changes: "A.g frame"},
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
