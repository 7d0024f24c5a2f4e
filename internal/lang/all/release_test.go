package all

import (
	"strings"
	"testing"

	"mutbox/internal/project"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

func TestTheBaseImageIsTheVersionThatIsAskedFor(t *testing.T) {
	const py, js, rb, rs, refused = mutators.Python, mutators.JavaScript, mutators.Ruby, mutators.Rust, ""
	requires := func(allowed string) string { return "[project]\nrequires-python = '" + allowed + "'" }
	for _, c := range []struct {
		language         mutators.Language
		file, text, base string
	}{
		{py, "pyproject.toml", requires(">=3.15"), "python:3.15"},
		{py, "pyproject.toml", requires(">=3.15.0rc1, <4"), "python:3.15"},
		{py, "pyproject.toml", requires(">3.14"), "python:3.15"},
		{py, "pyproject.toml", requires(">=2.7, !=3.0.*, !=3.13.*,"), "python:3.12"},
		{py, "pyproject.toml", requires("the newest"), refused},
		{py, "pyproject.toml", requires(">=3.7,<3.9"), refused},
		{py, "pyproject.toml", requires(">=3.12,<3.11"), refused},
		{py, "setup.cfg", "[options]\npython_requires = >=3.14\n", "python:3.14"},
		{py, "setup.py", "setup(python_requires='~=3.11.2')", "python:3.11"},
		{py, "setup.py", "setup(python_requires='>=' + OLDEST)", "python:3.13"},
		{py, ".python-version", "pypy3.10", refused},
		{py, ".python-version", "3.13t", refused},
		{py, ".python-version", "shop-env", "python:3.13"},
		{js, ".nvmrc", "lts/krypton\n", "node:24"},
		{js, ".nvmrc", "# The oldest that we support.\r\nlts/Iron\r\n", "node:20"},
		{js, ".nvmrc", "lts/lithium", "node:lithium"},
		{js, ".nvmrc", "lts/*", "node:lts"},
		{js, ".nvmrc", "node", "node:current"},
		{js, ".nvmrc", "system", "node:22"},
		{js, ".nvmrc", "other/image:1", refused},
		{js, ".node-version", ">=24", "node:24"},
		{js, "package.json", `{"engines": {"node": ">=28"}}`, "node:28"},
		{js, "package.json", `{"engines": {"node": ">= 0.10.0"}}`, "node:22"},
		{js, "package.json", `{"engines": {"node": "the newest"}}`, refused},
		{rb, "Gemfile", `ruby ">= 3.4", "< 4"`, "ruby:3.4"},
		{rb, "Gemfile", `ruby "3.2.2"`, "ruby:3.2.2"},
		{rb, "Gemfile", `ruby "~> 3.1.0"`, "ruby:3.1"},
		{rb, "Gemfile", `ruby "newest"`, refused},
		{rb, "a.gemspec", `s.required_ruby_version = Gem::Requirement.new(">= 4.1.0.preview1")`, "ruby:4.1"},
		{rb, "a.gemspec", `s.required_ruby_version = ">= 2.5"`, "ruby:3.3"},
		{rb, ".ruby-version", "jruby-9.4.5.0", refused},
		{rs, "rust-toolchain.toml", "[toolchain]\nchannel = 'nightly-2025-01-01'", refused},
		{rs, "rust-toolchain.toml", "[toolchain]\nchannel = 'stable'", "rust:1"},
		{rs, "rust-toolchain.toml", "[toolchain]\ncomponents = ['clippy']", "rust:1"},
		{rs, "rust-toolchain", "1.80.1\n", "rust:1.80.1"},
		{rs, ".tool-versions", "rust 1.79.0\n", "rust:1.79.0"},
	} {
		t.Run(c.text, func(t *testing.T) {
			recipe, err := planWith(t, &project.Options{}, c.language, files{c.file: c.text}, strings.Clone)
			if c.base == refused {
				testkit.WantRefusal(t, err, c.file+" asks for the version")
				c.base = "mine"
				recipe, err = planWith(t, &project.Options{BaseImage: c.base}, c.language, files{c.file: c.text}, strings.Clone)
			}
			if err != nil || recipe.Base != c.base {
				t.Errorf("got %s, %v; want %s", recipe.Base, err, c.base)
			}
		})
	}
}
