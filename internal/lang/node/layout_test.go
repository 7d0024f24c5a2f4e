package node

import (
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/testkit"
)

func TestJavaScriptProductionCode(t *testing.T) {
	manifest := func(text string) map[string]string { return map[string]string{"package.json": text} }
	tsconfig := func(text string) map[string]string {
		return map[string]string{"package.json": "{}", "tsconfig.build.json": text}
	}
	cases := map[string]struct {
		code, others string
		contents     map[string]string
	}{
		"src layout": {
			code: "src/a.ts src/B.tsx src/c.mjs src/build/d.cts src/build.js src/spec/e.jsx src/latest.js",
			others: `src/a.test.ts src/B.spec.tsx src/B.stories.tsx src/__tests__/a.js src/__mocks__/a.js src/env.d.ts src/x.min.js src/setupTests.js
				src/vendor/v.js dist/a.js build/a.js coverage/sorter.js test/helper.js release.js vite.config.ts`,
			contents: manifest(`{"main": "dist/a.js"}`),
		},
		"flat layout": {
			code: "index.js lib/a.js bin/cli.js",
			others: `test.js lib/a-test.js lib/test_b.js unit-tests/a.js test/a.js spec/aSpec.js karma.conf.js Gruntfile.js gulpfile.babel.js .eslintrc.js jest.setup.js build.mjs
				scripts/release.js examples/a.js docs/a.js bower_components/a/a.js`,
			contents: manifest("{}"),
		},
		"lib mirrors src":      {code: "src/a.js src/b.js", others: "lib/a.js lib/a.d.ts lib/old.js es/x/a.js", contents: manifest(`{"main": "lib/a.js"}`)},
		"lib is a target":      {code: "src/a.js", others: "lib/all.js", contents: manifest(`{"main": "lib/all.js", "scripts": {"b": "babel src --out-dir ./lib"}}`)},
		"lib is hand-written":  {code: "src/a.js lib/b.js", contents: manifest("{}")},
		"entries beside src":   {code: "src/a.js index.js bin/x.js", others: "a.js", contents: manifest(`{"bin": {"x": "./bin/x.js"}, "exports": {".": ["./a.js"], "./*": "./*"}}`)},
		"outDir":               {code: "a.ts", others: "js/out/a.js js/out/a.d.ts", contents: tsconfig("\ufeff{ // why\n\"compilerOptions\": {\"outDir\": \"./js/out/\",},}")},
		"outDir is the source": {code: "app/a.ts app/b.js", others: "app/a.js", contents: tsconfig(`{"compilerOptions": {"outDir": "app"}}`)},
		"outDir is the top":    {code: "a.js", contents: tsconfig(`{"compilerOptions": {"outDir": "."}}`)},
		"odd declarations":     {code: "src/a.js", others: "b.js", contents: manifest(`{"main": ".", "bin": ["../b.js", 1], "scripts": 2, "workspaces": {}}`)},
		"npm workspaces": {
			code: "packages/a/index.js tools/b/src/b.ts", others: "scripts/release.js packages/a/test/a.js tools/b/build/b.js examples/c/c.js",
			contents: map[string]string{
				"package.json":            `{"workspaces": ["packages/*", "./tools/*", "examples/*"]}`,
				"packages/a/package.json": "{}", "tools/b/package.json": "{}", "examples/c/package.json": "{}",
			},
		},
		"pnpm workspace": {
			code: "libs/a/src/a.ts", others: "scripts/release.js libs/a/lib/a.js",
			contents: map[string]string{"package.json": "{}", "pnpm-workspace.yaml": "packages:\n  - libs/*\n", "libs/a/package.json": "{}"},
		},
		"what only serves the tests": {
			code: "src/a.ts src/A.vue src/B.svelte src/mockingbird.ts",
			others: `src/a.tst.ts src/a.spec-d.ts src/__typetests__/a.ts src/type-tests/a.ts src/mocks/handlers.ts src/api/stubs/user.ts
				src/user.mock.ts src/fixtures.ts src/a.fuzz.js src/A.story.vue`,
			contents: map[string]string{"package.json": `{"files": ["dist", "!dist/mocks"]}`, "src/a.ts": "// the mocks are elsewhere\nimport 'b'"},
		},
		"a product with the same names": {
			code: "src/a.ts src/mock/b.ts src/c.stub.ts src/fuzz/d.ts src/fixtures.ts src/stubs/e.ts", others: "test/fixtures.test.ts src/stubs/e.test.ts src/fakes/f.ts",
			contents: map[string]string{
				"package.json": `{"exports": {"./fuzz": "./dist/fuzz/d.js"}}`, "src/a.ts": `export * from "./mock/b"`, "src/mock/b.ts": `require("../c.stub.js")`,
			},
		},
		"nothing but mocks": {code: "src/mock/a.js", contents: manifest("{}")},
		"no manifest":       {code: "src/a.js", others: "test/a.js"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			tree := langtest.Scan(t, Language{}, langtest.Plant(t, c.code+" "+c.others, c.contents))
			testkit.WantNames(t, tree.Code, c.code)
			testkit.WantNotices(t, tree.Notices)
		})
	}
}

func TestBrokenJavaScriptManifestsFallBackToTheGuess(t *testing.T) {
	tree := langtest.Scan(t, Language{}, langtest.Plant(t, "src/a.ts dist/a.js", map[string]string{"package.json": "{", "tsconfig.json": "[]"}))
	testkit.WantNames(t, tree.Code, "src/a.ts")
	testkit.WantNotices(t, tree.Notices, "package.json is not used", "tsconfig.json is not used")
}
