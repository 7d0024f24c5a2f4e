package ruby

import (
	"strings"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

func TestOnlyATestFileThatKeepsToItselfIsAUnit(t *testing.T) {
	const (
		spec = "require 'shop'\nRSpec.describe Shop do\n  before { Shop.limit = 1 }\n  it('adds') { Shop.add(2) }\nend\n"
		test = "require 'shop'\nclass ShopTest < Minitest::Test\n  def test_adds\n    Shop.add(2)\n  end\nend\n"
	)
	langtest.CheckUnits(t, splitTests, []langtest.Edit{
		{File: "a_spec.rb", Text: spec, Old: "2", New: "0", Changes: "a_spec.rb"},
		{File: "a_spec.rb", Text: spec, Old: "before { Shop.limit = 1 }", New: "Shop.limit = 1", Changes: "a_spec.rb frame"},
		{File: "a_spec.rb", Text: spec, Old: "before { Shop.limit = 1 }", New: "Shop.reset(1)", Changes: "a_spec.rb frame"},
		{File: "a_spec.rb", Text: spec, Old: "before { Shop.limit = 1 }", New: "LIMIT = 1", Changes: "a_spec.rb frame"},
		{File: "a_test.rb", Text: test, Old: "2", New: "0", Changes: "a_test.rb"},
		{File: "a_test.rb", Text: test, Old: "ShopTest < Minitest::Test", New: "Shop", Changes: "a_test.rb frame"},
		{File: "shop.rb", Text: test, Old: "2", New: "0", Changes: "frame"},
	})
}

func TestAnEditToAMethodChangesOnlyItsOwnUnits(t *testing.T) {
	const code = "# A cart.\nclass Cart\n  LIMIT = 1\n\n  def initialize(n = 2)\n    @n = 3\n  end\n\n  def total(n) = 4\n\n  define_method(:tax) { 5 }\n  private\nend\n"
	langtest.CheckUnits(t, splitCode, []langtest.Edit{
		{File: "a.rb", Text: code, Old: "A cart", New: "A basket", Changes: ""},
		{File: "a.rb", Text: code, Old: "A cart.", New: "frozen_string_literal: true", Changes: "frame"},
		{File: "a.rb", Text: code, Old: "1", New: "0", Changes: "frame"},
		{File: "a.rb", Text: code, Old: "2", New: "0", Changes: "Cart.initialize a.rb.initialize frame"},
		{File: "a.rb", Text: code, Old: "3", New: "0", Changes: "Cart.initialize a.rb.initialize"},
		{File: "a.rb", Text: code, Old: "(n) = 4", New: "(n, m) = 0", Changes: "Cart.total a.rb.total"},
		{File: "a.rb", Text: code, Old: "5", New: "0", Changes: "frame"},
		{File: "a.rb", Text: code, Old: "private\n", New: "private\n  def rate = 6\n", Changes: "Cart.rate a.rb.rate"},
		{File: "a.rb", Text: code, Old: "private\n", New: "private\n  def to_s = ''\n", Changes: "Cart.to_s a.rb.to_s frame"},
		{File: "a.rb", Text: code, Old: "private\n", New: "private\n  if LIMIT\n    def rate = 6\n  end\n", Changes: "Cart.rate a.rb.rate frame"},
		{
			File: "a.rb", Text: code, Old: "\n\n  def total(n) = 4\n\n  define_method(:tax) { 5 }\n  private",
			New: "\n\n  define_method(:tax) { 5 }\n  private\n  def total(n) = 4", Changes: "a.rb.total",
		},
	})
}

func TestOnlyAConstantThatIsJustAPatternHasAName(t *testing.T) {
	for code, want := range map[string]string{
		"WORD = /a+/": "WORD", "class A\n  WORD = /a+#{B}/i.freeze\nend": "A.WORD",
		"class A < B\n  WORD = /a+/\nend": "", "class A\n  include B\n  WORD = /a+/\nend": "",
		"add(WORD = /a+/)": "", "WORD = add(/a+/)": "", "WORD = /a+#{add}/": "",
	} {
		source, err := mutators.Decode("a.rb", []byte(code+"\n"))
		testkit.Must(t, err)
		at := strings.Index(code, "a+")
		if got := unitsOf(nil).PatternOf(&model.Mutant{Mutant: model.Edit{Start: at, End: at + 2}, Source: source}); got != want {
			t.Errorf("%q gives %q", code, got)
		}
	}
}
