package ruby

import (
	"testing"

	"mutbox/internal/lang/langtest"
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
