package node

import (
	"strings"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/project"
	"mutbox/mutators"
)

func TestMembersThatAreLoadedBuiltAreBuilt(t *testing.T) {
	d := Language{}.Detector(langtest.Project(t, Language{}, map[string]string{
		"package.json":          `{"workspaces": ["p/*"], "scripts": {"pretest": "rimraf coverage", "test": "tsc --noEmit && npm test -ws"}}`,
		"p/app/package.json":    `{"scripts": {"test": "node --test dist"}, "dependencies": {"plain": "*"}, "peerDependencies": {"lib": "*"}}`,
		"p/lib/package.json":    `{"name": "lib", "main": "dist/index"}`,
		"p/plain/package.json":  `{"name": "plain", "main": "src/index"}`,
		"p/plain/src/index.js":  "",
		"p/unused/package.json": `{"name": "unused", "main": "dist/index.js"}`,
	})).(*detector)
	packages, _ := d.around(".")
	plan, _ := packages[0].Plan(nil)
	built, err := d.loadedBuilt(packages, plan, []project.Target{{Source: &mutators.Source{Path: "p/app/src/a.ts", Language: mutators.TypeScript}}})
	var dirs []string
	for _, p := range built {
		dirs = append(dirs, p.Dir)
	}
	if got := strings.Join(dirs, " "); err != nil || got != "p/lib p/app" {
		t.Errorf("builds %q, %v", got, err)
	}
}

func TestAPackageWhoseTestsImportOnlyItsBuiltFormIsBuilt(t *testing.T) {
	const manifest = `{"name": "shop", "main": "dist/shop.js", "scripts": {"test": "mocha", "build": "rollup -c"}}`
	for name, c := range map[string]struct {
		test, file, text string
		isBuilt          bool
	}{
		"its folder":               {test: `require("..")`, isBuilt: true},
		"its name":                 {test: `import { a } from 'shop/cart'`, isBuilt: true},
		"a built file":             {test: `import a from "../dist/other.mjs"; import "./helper.js"`, isBuilt: true},
		"a source":                 {test: `require("../src/cart")`},
		"a source too":             {test: `require(".."); require("../src")`},
		"a source by an alias too": {test: `import "../dist/shop.js"; import "@/cart"`},
		"another package":          {test: `require("shopping")`},
		"its name, with an alias":  {test: `import "shop"`, file: "tsconfig.json", text: `{"compilerOptions": {"paths": {"shop": ["src"]}}}`},
		"an entry that is a source": {
			test: `require("..")`, file: "package.json", text: strings.Replace(manifest, `"main"`, `"main": "src/cart.js", "module"`, 1),
		},
		"a test script that builds": {
			test: `require("..")`, file: "package.json", text: strings.Replace(manifest, `"mocha"`, `"npm run build && mocha"`, 1),
		},
	} {
		files := map[string]string{"package.json": manifest, "src/cart.js": "", "test/cart.js": c.test}
		if c.file != "" {
			files[c.file] = c.text
		}
		d := Language{}.Detector(langtest.Project(t, Language{}, files)).(*detector)
		packages, _ := d.around(".")
		plan, _ := packages[0].Plan(nil)
		if built, err := d.loadedBuilt(packages, plan, nil); err != nil || len(built) > 0 != c.isBuilt {
			t.Errorf("tests that import %s: %d packages are built, %v", name, len(built), err)
		}
	}
}
