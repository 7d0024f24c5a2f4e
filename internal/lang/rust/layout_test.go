package rust

import (
	"slices"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/lang/langtest"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

const cargoPackage = "[package]\nname = 'shop'\n"

func TestRustProductionCode(t *testing.T) {
	type files = map[string]string
	cases := map[string]struct {
		code, others, cwd, command, notice string
		contents                           files
	}{
		"one crate": {
			code: "src/lib.rs src/bin/cli.rs src/build.rs src/target/arm.rs src/examples/a.rs",
			others: `build.rs build/probe.rs tests/a.rs benches/a.rs examples/a.rs fuzz/Cargo.toml fuzz/src/a.rs target/debug/out.rs
				src/tests.rs src/cart/tests/a.rs third/dep/Cargo.toml third/dep/.cargo-checksum.json third/dep/src/lib.rs`,
			contents: files{"Cargo.toml": cargoPackage, "src/lib.rs": "mod build; mod target { mod arm; } mod examples { mod a; }"},
		},
		"files that nothing leads to": {
			code: "src/lib.rs src/main.rs src/a.rs src/bin/b/main.rs src/bin/b/c.rs src/for_it.rs", others: "src/old.rs src/old/a.rs src/a/lib.rs tests/it.rs",
			notice: "no built mod leads to are not mutated: src/a/lib.rs, src/old.rs, src/old/a.rs",
			contents: files{
				"Cargo.toml": cargoPackage, "src/old.rs": "mod a;", "src/bin/b/main.rs": "mod c;", "tests/it.rs": `#[path = "../src/for_it.rs"] mod it;`,
				"src/lib.rs": "mod /* new */ a;\n// mod old;\nfn old() { m!(old, \"old\"); }\n#[cfg(test)] include!(\"old.rs\");",
			},
		},
		"files that macros lead to": {
			code: "src/lib.rs src/a.rs src/a/inner.rs src/b/mod.rs src/c.rs src/beside.rs src/days/one.rs", others: "src/old.rs", notice: "src/old.rs",
			contents: files{"Cargo.toml": cargoPackage, "src/a.rs": "mod inner;", "src/c.rs": "mod beside;", "src/lib.rs": `
				macro_rules! own { () => { mod a; } }
				declare!(b);
				include!("c.rs");
				mod days { automod::dir!("src/days"); }`},
		},
		"modules that the build script declares": {
			code: "src/lib.rs src/a.rs", others: "build.rs",
			contents: files{"Cargo.toml": cargoPackage, "build.rs": `fn main() { writeln!(out, "#[path = {file:?}] mod {name};"); }`},
		},
		"a root that cannot be read": {code: "src/lib.rs src/a.rs", contents: files{"Cargo.toml": cargoPackage, "src/lib.rs": "\xff"}},
		"targets elsewhere": {
			code: "lib.rs build.rs cart/a.rs", others: "generate.rs tests/a.rs",
			contents: files{"Cargo.toml": cargoPackage + "build = 'generate.rs'\n[lib]\npath = 'lib.rs'\n[[bin]]\npath = '../out.rs'", "lib.rs": "mod build; mod cart { mod a; }"},
		},
		"workspace": {
			code:     "crates/a/Cargo.toml crates/a/src/lib.rs old/kept/Cargo.toml old/kept/src/lib.rs",
			others:   "scripts/x.rs crates/a/tests/t.rs crates/a/build.rs old/b/Cargo.toml old/b/src/lib.rs xtask/Cargo.toml xtask/src/main.rs",
			contents: files{"Cargo.toml": "[workspace]\nmembers = ['crates/*', 'old/kept']\nexclude = ['old']"},
		},
		"excluded, but asked for": {
			code: "old/Cargo.toml old/src/lib.rs", cwd: "old", contents: files{"Cargo.toml": "[workspace]\nexclude = ['old']"},
		},
		"no manifest":     {code: "a.rs"},
		"broken manifest": {code: "src/lib.rs", others: "build.rs", notice: "Cargo.toml is not used", contents: files{"Cargo.toml": "[package"}},
		"modules of other platforms": {
			code: "src/lib.rs src/unix.rs src/both.rs src/by_macro.rs", others: "src/win.rs src/win/a.rs src/win/b/mod.rs src/gated.rs src/gated/a.rs",
			notice: "do not build are not mutated: src/gated.rs, src/gated/a.rs, src/win.rs and 2 more",
			contents: files{
				"Cargo.toml": cargoPackage, "src/win.rs": "mod a; mod b;", "src/gated.rs": "#![cfg(windows)]\nmod a;",
				"src/lib.rs": "#[cfg(unix)] mod unix; #[cfg(windows)] pub mod win; mod gated; #[cfg(windows)] mod both; #[cfg(unix)] mod both; m! { mod by_macro; }",
			},
		},
		"paths, inline modules and cfg_if": {
			code: "src/lib.rs src/os/u.rs src/c.rs", others: "src/os/w.rs src/os/beside.rs src/sys.rs src/outer/a.rs src/b.rs", notice: "and 2 more",
			contents: files{"Cargo.toml": cargoPackage, "src/os/w.rs": "mod beside;", "src/lib.rs": `
				#[cfg_attr(windows, path = "os/w.rs")] #[cfg_attr(unix, path = "os/u.rs")] mod sys;
				#[cfg(windows)] mod outer { mod a; }
				cfg_if! { if #[cfg(windows)] { mod b; } else { mod c; } }`},
		},
		"test modules get no notice": {
			code: "src/lib.rs", others: "src/test_util.rs", contents: files{"Cargo.toml": cargoPackage, "src/lib.rs": "#[cfg(test)] mod test_util;"},
		},
		"skipped module": {
			code: "src/lib.rs", others: "src/a.rs", notice: "#[mutants::skip] covers are not mutated: src/a.rs",
			contents: files{"Cargo.toml": cargoPackage, "src/lib.rs": "#[mutants::skip] mod a;"},
		},
		"a module that names itself": {code: "src/lib.rs", contents: files{"Cargo.toml": cargoPackage, "src/lib.rs": `#[path = "lib.rs"] mod again;`}},
		"required features": {
			code: "src/lib.rs src/bin/b.rs", others: "src/bin/a.rs", command: "cargo test -F b", notice: "src/bin/a.rs",
			contents: files{"Cargo.toml": cargoPackage + `
				[features]
				a = []
				b = []
				[[bin]]
				name = 'a'
				required-features = ['a']
				[[bin]]
				name = 'b'
				required-features = ['b']`},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			planted := files{}
			for file := range strings.FieldsSeq(c.code + " " + c.others) {
				if planted[file] = ""; strings.HasSuffix(file, "Cargo.toml") {
					planted[file] = cargoPackage
				}
			}
			for file, text := range c.contents {
				planted[file] = text
			}
			options := langtest.Plant(t, "", planted)
			options.Cwd, options.Command = c.cwd, strings.Fields(c.command)
			tree := langtest.Scan(t, Language{}, options)
			testkit.WantNames(t, tree.Code, strings.Join(project.Filter(strings.Fields(c.code), func(file string) bool { return strings.HasSuffix(file, ".rs") }), " "))
			testkit.WantNotices(t, tree.Notices, slices.DeleteFunc([]string{c.notice}, func(notice string) bool { return notice == "" })...)
		})
	}
}

func TestCargoFeatures(t *testing.T) {
	options := langtest.Plant(t, "src/lib.rs core/src/lib.rs", map[string]string{
		"Cargo.toml": cargoPackage + `[features]
			default = ['std']
			std = ['alloc', 'core?/std']
			alloc = ['std-free']
			std-free = []
			fast = ['dep:core', 'core/simd']
			json = ['serde/derive']
			[dependencies]
			serde = {version = '1', optional = true}
			core = {workspace = true, optional = true, features = ['own']}
			[workspace.dependencies]
			core = {path = 'core', default-features = false, features = ['shared']}`,
		"core/Cargo.toml": "[package]\nname = 'core'\n[features]\ndefault = []\nstd = []\nsimd = []\nown = []\nshared = []",
	})
	const usual = "default std alloc std-free"
	for _, c := range []struct{ command, shop, core string }{
		{"", usual, "default"},
		{"cargo|test|--|--all-features", usual, "default"},
		{"cargo|test|--no-default-features", "", ""},
		{"cargo|test|--no-default-features|--features|alloc json", "alloc std-free json serde", ""},
		{"cargo|test|--features=shop/fast,unknown", usual + " fast", "default std simd own shared"},
		{"sh|-c|cargo fmt -- --check && cargo test -Fjson", usual + " json serde", "default"},
		{"cargo|test|--all-features", usual + " fast json serde", "default std simd own shared"},
	} {
		t.Run(c.command, func(t *testing.T) {
			options.Command = strings.Split(c.command, "|")
			layouts := lang.Layouts([]lang.Language{Language{}})
			_, err := project.Scan(options, layouts)
			testkit.Must(t, err)
			testkit.WantNames(t, layouts[0].BuildOf("src/lib.rs").Features, c.shop)
			testkit.WantNames(t, layouts[0].BuildOf("core/src/lib.rs").Features, c.core)
		})
	}
}

func TestABuildDecidesTheOtherCfgs(t *testing.T) {
	options := langtest.Plant(t, "", map[string]string{
		"Cargo.toml": cargoPackage, "src/a.rs": "fn module() { a < b; }",
		"src/lib.rs": `#[cfg(never)] mod a; #[cfg(always)] fn on() { a < b; } #[cfg(not(always))] fn off() { a < b; }
			#[cfg(not(sometimes))] fn either() { a < b; } #[cfg(panic = "unwind")] fn usual() { a < b; }
			fn statement() { #[cfg(never)] run(); }`,
	})
	tree := langtest.Scan(t, Language{}, options)
	targets, _, err := tree.Mutants(t.Context(), options)
	testkit.Must(t, err)
	suite := &lang.Suite{Project: &lang.Project{Tree: tree, Options: options}, Targets: targets}
	if unbuilt := unbuiltMutants(suite, nil); len(unbuilt) > 0 {
		t.Errorf("with no build, got %v", unbuilt)
	}
	unbuilt := unbuiltMutants(suite, map[string]map[string]bool{".": {"always": true, "sometimes": false}})
	var functions []string
	for _, m := range slices.Concat(targets[0].Mutants, targets[1].Mutants) {
		if unbuilt[m.ID] {
			functions = append(functions, m.Function)
		}
	}
	testkit.WantNames(t, functions, "module off statement")
}

func TestRustMutantsFollowTheCommand(t *testing.T) {
	options := langtest.Plant(t, "", map[string]string{
		"Cargo.toml": cargoPackage + "[features]\nfast = []",
		"src/lib.rs": `#[cfg(feature = "fast")] fn fast() { a < b; } #[cfg(debug_assertions)] fn checked() { a < b; }`,
	})
	for command, want := range map[string]string{"cargo test": "checked", "cargo test --release --features fast": "fast"} {
		options.Command = strings.Fields(command)
		targets, _, err := langtest.Scan(t, Language{}, options).Mutants(t.Context(), options)
		testkit.Must(t, err)
		if !slices.EqualFunc(targets[0].Mutants, []string{want}, func(m mutators.Mutant, name string) bool { return m.Function == name }) {
			t.Errorf("%s: got %+v", command, targets[0].Mutants)
		}
	}
}
