package node

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// declare reads where the package in dir keeps its sources, and where its build puts their translation.
func declare(t *project.Tree, dir string) project.Package {
	manifest, source := t.Settings(dir, "package.json"), path.Join(dir, "src")
	p := project.Package{Dir: dir, Name: manifest.Text("name"), Roots: []string{dir}, OtherDirs: compilerOutputs(t, dir)}
	workspaces := slices.Concat(manifest.Words("workspaces"), manifest.Words("workspaces", "packages"),
		t.Settings(dir, "pnpm-workspace.yaml").Words("packages"))
	for _, tool := range scriptTools {
		// The root of a workspace needs no code of its own, so its tools do not become that.
		if len(workspaces) > 0 && !slices.ContainsFunc(workspaces, func(glob string) bool { return paths.Within(path.Clean(glob), tool) }) {
			p.OtherDirs = append(p.OtherDirs, path.Join(dir, tool))
		}
	}
	entries := project.Strings([]any{"index.js", manifest["main"], manifest["module"], manifest["bin"], manifest["exports"]})
	p.Exposed = slices.Concat(entries, project.Filter(manifest.Words("files"), func(glob string) bool { return !strings.HasPrefix(glob, "!") }))
	sources := scriptStems(t, source)
	if len(sources) == 0 {
		return p
	}
	p.Modules = []string{source}
	targets := buildTargets(manifest)
	for _, name := range usualOutputs {
		if folder := path.Join(dir, name); targets[name] || mirrors(scriptStems(t, folder), sources) {
			p.OtherDirs = append(p.OtherDirs, folder)
		} else {
			entries = append(entries, name)
		}
	}
	for _, entry := range entries {
		// An entry point with a namesake in src is built from it.
		if top, _, _ := strings.Cut(path.Clean(entry), "/"); top != "." && !project.IsGlob(top) && !targets[top] && !sources[withoutExtension(top)] {
			p.Modules = append(p.Modules, project.InFolder(dir, []string{top})...)
		}
	}
	return p
}

// usualOutputs are the folders that hold sources in one package and built files in the next.
var usualOutputs = []string{"lib", "es", "esm", "cjs", "umd"}

var outputFlag = regexp.MustCompile(`(?:^|\s)(?:-d|-o|--out-?(?:[dD]ir|[fF]ile)|--dir|--file)[ =]+["']?(?:\./)?([\w.-]+)`)

// buildTargets returns the files and folders beside the manifest that its scripts write to.
func buildTargets(manifest project.Settings) map[string]bool {
	targets := map[string]bool{}
	for _, match := range outputFlag.FindAllStringSubmatch(strings.Join(project.Strings(manifest["scripts"]), "\n"), -1) {
		targets[match[1]] = true
	}
	return targets
}

// mirrors reports whether at least half of a folder's scripts have a namesake among the sources.
func mirrors(stems, sources map[string]bool) bool {
	shared := 0
	for stem := range stems {
		if _, below, _ := strings.Cut(stem, "/"); sources[stem] || sources[below] { // lib/esm/a.js comes from src/a.ts
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(stems)
}

// scriptStems returns the scripts below dir, by their path from there, less any extensions.
func scriptStems(t *project.Tree, dir string) map[string]bool {
	stems := map[string]bool{}
	for _, name := range paths.Below(t.SourceFiles, dir) {
		if language, _ := mutators.LanguageOf(name); language == mutators.JavaScript || language == mutators.TypeScript {
			stems[strings.TrimSuffix(withoutExtension(name[len(dir)+1:]), ".d")] = true
		}
	}
	return stems
}

// compilerOutputs returns the outDir of each tsconfig in dir, unless it holds TypeScript sources too.
func compilerOutputs(t *project.Tree, dir string) (outputs []string) {
	for _, name := range paths.StartingWith(t.SourceFiles, path.Join(dir, "tsconfig")) {
		if path.Ext(name) != ".json" || path.Dir(name) != dir {
			continue
		}
		given := strings.Replace(t.Settings(".", name).Text("compilerOptions", "outDir"), "${configDir}", ".", 1)
		for _, output := range project.InFolder(dir, []string{given}) {
			if !paths.Within(dir, output) && !slices.ContainsFunc(paths.Below(t.SourceFiles, output), isTypeScriptSource) {
				outputs = append(outputs, output)
			}
		}
	}
	return outputs
}

func isTypeScriptSource(name string) bool {
	language, _ := mutators.LanguageOf(name)
	return language == mutators.TypeScript && path.Ext(withoutExtension(name)) != ".d"
}
