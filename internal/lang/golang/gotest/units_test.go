package gotest

import (
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/lang/langtest"
)

func TestAnEditChangesOnlyItsOwnUnits(t *testing.T) {
	const (
		code    = "package shop\n\n// Limit is low.\nconst Limit = 1\n\nfunc (c *Cart) Total() int {\n\treturn 2\n}\n\nfunc f(n int) {}\n"
		test    = "package shop\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { f(3) }\n\nfunc TestCalled(t *testing.T) { f(4) }\n"
		imports = "package shop\n\nimport (\"fmt\"; \"math/rand\")\n\nfunc f() { fmt.Print(rand.Read) }\n\nfunc g() { sort.Ints(nil) }\n"
		bare    = "package shop\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {}\n"
	)
	split := func(name string, raw []byte) (string, []lang.Unit) {
		if name == "a_test.go" {
			return splitTests("shop", string(raw), map[string]bool{"TestCalled": true})
		}
		return splitCode(name, raw)
	}
	langtest.CheckUnits(t, split, []langtest.Edit{
		{File: "a.go", Text: code, Old: "2", New: "0", Changes: "Cart.Total"},
		{File: "a.go", Text: code, Old: "low", New: "high", Changes: ""},
		{File: "a.go", Text: code, Old: "// Limit is low.", New: "//go:generate true", Changes: "frame"},
		{File: "a.go", Text: code, Old: "= 1", New: "= 0", Changes: "Limit"},
		{File: "a.go", Text: code, Old: "= 1", New: "= iota", Changes: "Limit frame"},
		{File: "a.go", Text: code, Old: "const", New: "var", Changes: "Limit frame"},
		{File: "a.go", Text: code, Old: "func f", New: "type T struct{}\n\nfunc (T) Sum() {}\n\nfunc f", Changes: "T T.Sum"},
		{File: "a.go", Text: code, Old: "func f", New: "func (Cart) String() {}\n\nfunc f", Changes: "Cart.String frame"},
		{File: "a.go", Text: imports, Old: `"fmt"`, New: `"fmt"; "sort"`, Changes: "g"},
		{File: "a.go", Text: imports, Old: "math/rand", New: "crypto/rand", Changes: "f frame"},
		{File: "a.go", Text: imports, Old: `"fmt"`, New: `"fmt"; "image/png"`, Changes: "frame"},
		{File: "a_test.go", Text: bare + "func TestB(*testing.T) { sort.Ints(nil) }\n", Old: "import", New: "import \"sort\"\nimport", Changes: "shop.TestB"},
		{File: "a.go", Text: code, Old: "n int", New: "n uint", Changes: "f"},
		{File: "a.go", Text: code, Old: "Total() int", New: "Total() uint", Changes: "Cart.Total"},
		{File: "a.go", Text: code, Old: "func f", New: "// g helps.\nfunc g() {}\n\nfunc f", Changes: "g"},
		{File: "a.go", Text: code, Old: "func f", New: "func init() {}\n\nfunc f", Changes: "frame init"},
		{File: "doc.go", Text: "// Package shop sells.\npackage shop\n", Old: "sells", New: "buys", Changes: ""},
		{File: "testdata/a.go", Text: code, Old: "2", New: "0", Changes: "frame"},
		{File: "a_test.go", Text: test, Old: "3", New: "0", Changes: "shop.TestA"},
		{File: "a_test.go", Text: test, Old: "4", New: "0", Changes: "shop"},
		{File: "a_test.go", Text: test, Old: "func TestA", New: "func TestB(*testing.T) {}\n\n// TestA says why.\nfunc TestA", Changes: "shop.TestB"},
		{File: "a_test.go", Text: bare, Old: "package", New: "//go:build linux\n\npackage", Changes: "shop.TestA"},
		{File: "a_test.go", Text: bare, Old: "import", New: "import _ \"image/png\"\nimport", Changes: "shop shop.TestA"},
		{File: "a_test.go", Text: bare, Old: "func TestA", New: "func TestMain(*testing.M) {}\nfunc TestA", Changes: "shop"},
	})
}
