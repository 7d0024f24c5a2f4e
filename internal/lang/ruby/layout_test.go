package ruby

import (
	"fmt"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/testkit"
)

func TestRubyProductionCode(t *testing.T) {
	gemspec := func(text string) map[string]string { return map[string]string{"shop.gemspec": text} }
	cases := map[string]struct {
		code, others, roots string
		contents            map[string]string
	}{
		"gem": {
			code: "lib/shop.rb lib/shop/config/load.rb lib/shop/test/matchers.rb lib/shop/tasks/sync.rb",
			others: `shop.gemspec lib/shop/version.rb lib/shop/vendor/a.rb lib/shop/api_pb.rb lib/shop/cart_spec.rb spec/support/a.rb test/helper.rb
				features/steps/a.rb bin/a.rb tasks/a.rb ext/shop/extconf.rb examples/a/Gemfile examples/a/lib/a.rb release.rb`, roots: "lib",
		},
		"rails": {
			code: "app/models/cart.rb lib/tax.rb",
			others: `Gemfile config/application.rb db/schema.rb db/migrate/1_a.rb lib/tasks/a.rake lib/tasks/a.rb test/models/cart_test.rb
				vendor/bundle/a/a.gemspec vendor/bundle/a/lib/a.rb`, roots: "app lib",
		},
		"flat":         {code: "app.rb models/cart.rb", others: ".rspec spec/a.rb test_app.rb config/puma.rb scripts/a.rb", roots: "."},
		"several gems": {code: "a/lib/a.rb b/lib/b.rb", others: "Rakefile a/a.gemspec a/spec/dummy/Gemfile a/spec/dummy/app/c.rb b/Gemfile", roots: "a/lib b/lib"},
		"no manifest":  {code: "lib/a.rb", others: "test/a.rb", roots: "lib"},
		"require_paths": {
			code: "src/a.rb", others: "other/b.rb", roots: "src",
			contents: gemspec("\ufeffGem::Specification.new do |s|\r\n  # s.require_paths = ['other']\r\n  s.require_paths = [\r\n'src'.freeze]\r\nend"),
		},
		"require_paths as words": {code: "src/a.rb lib/b.rb", others: "other/b.rb", roots: "lib src", contents: gemspec("s.require_paths = %w[lib src .. /]")},
		"require_path":           {code: "a.rb lib/b.rb", roots: ". lib", contents: gemspec(`s.require_path = "."`)},
		"named like a folder":    {code: "bench/a.rb", others: "docs/a.rb", roots: ".", contents: gemspec(`s.name = "bench"`)},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			tree := langtest.Scan(t, Language{}, langtest.Plant(t, c.code+" "+c.others, c.contents))
			testkit.WantNames(t, tree.Code, c.code)
			var roots []string
			for _, p := range tree.Packages["ruby"] {
				roots = append(roots, p.Roots...)
			}
			testkit.WantNames(t, roots, c.roots)
			testkit.WantNotices(t, tree.Notices)
		})
	}
}

func TestRequirePathsAreBounded(t *testing.T) {
	text := "s.require_paths = %w["
	for i := range 2 * maxRequirePaths {
		text += fmt.Sprint(" d", i)
	}
	tree := langtest.Scan(t, Language{}, langtest.Plant(t, "d1/a.rb d199/b.rb", map[string]string{"a.gemspec": text + "]"}))
	testkit.WantNames(t, tree.Code, "d1/a.rb")
	testkit.WantNotices(t, tree.Notices, "too many require paths")
}
