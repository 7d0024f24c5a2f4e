package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// Layout returns rules that share what they read of the crates, and so serve one scan.
func (Language) Layout() *project.Rules {
	build := &cargoBuild{}
	return &project.Rules{
		Tests:         testSyntax,
		Manifests:     project.Names{"cargo.toml"},
		Declare:       build.declare,
		SourceFolder:  "src",
		TestFiles:     project.Names{"tests.rs"},
		TestFolders:   project.Names{"tests", "fuzz_targets"},
		OtherFiles:    project.Names{".*"},
		OtherFolders:  project.Names{".*"},
		TopFolders:    cargoFolders,
		IsOtherFolder: isCargoOutput,
		NeedsManifest: true,
		Built:         build.files,
		BuildOf:       build.of,
	}
}

// cargoFolders are no code beside a manifest. Below src/ they are ordinary modules.
var cargoFolders = project.Names{"tests", "benches", "examples", "fuzz", "target", "vendor", "xtask"}

// isCargoOutput knows a vendored crate, and a target folder of any name.
func isCargoOutput(_ string, files []string) bool {
	return slices.Contains(files, ".cargo-checksum.json") || slices.Contains(files, ".rustc_info.json")
}

// A crate is a folder with a Cargo.toml, which may also or only describe a workspace.
type crate struct {
	dir      string
	manifest project.Settings
	// workspace is the nearest crate with a [workspace] table, which may be this one, or nil.
	workspace *crate
	excluded  bool
	features  map[string]bool
}

// crates holds a project's crates by folder.
type crates map[string]*crate

func findCrates(t *project.Tree, cwd string) (crates, []*crate) {
	var dirs []string
	for _, name := range t.SourceFiles {
		if path.Base(name) == "Cargo.toml" {
			dirs = append(dirs, path.Dir(name))
		}
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return folderDepth(a) - folderDepth(b) })
	all, inOrder := crates{}, []*crate(nil)
	for _, dir := range dirs {
		outer := all.holding(dir)
		if outer != nil && cargoFolders.Match(outer.topFolder(dir)) || t.Has(path.Join(dir, ".cargo-checksum.json")) {
			continue
		}
		c := &crate{dir: dir, manifest: t.Settings(dir, "Cargo.toml"), features: map[string]bool{}}
		if outer != nil {
			c.workspace = outer.workspace
			// --cwd asks for a crate whatever the workspace above it says.
			c.excluded = outer.excluded || c.workspace.excludes(dir) && (cwd == "" || !paths.Within(dir, cwd) || paths.Within(c.workspace.dir, cwd))
		}
		if c.manifest.At("workspace") != nil {
			c.workspace = c
		}
		all[dir], inOrder = c, append(inOrder, c)
	}
	return all, inOrder
}

func folderDepth(dir string) int {
	if dir == "." {
		return 0
	}
	return 1 + strings.Count(dir, "/")
}

// holding returns the nearest crate above a file or folder, or nil.
func (all crates) holding(name string) *crate {
	for name != "." {
		if name = path.Dir(name); all[name] != nil {
			return all[name]
		}
	}
	return nil
}

func (c *crate) topFolder(name string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(name, c.dir+"/"), "/")
	return first
}

// listsAsExcluded reports whether the workspace's `exclude` holds a folder. It takes no globs.
func (c *crate) listsAsExcluded(dir string) bool {
	return slices.ContainsFunc(c.manifest.Words("workspace", "exclude"), func(entry string) bool { return paths.Within(dir, path.Join(c.dir, entry)) })
}

// excludes follows Cargo, for which a member that is spelled out overrides `exclude`.
func (c *crate) excludes(dir string) bool {
	return c != nil && c.listsAsExcluded(dir) && !slices.ContainsFunc(c.manifest.Words("workspace", "members"), func(member string) bool {
		return path.Join(c.dir, member) != c.dir && paths.Within(dir, path.Join(c.dir, member))
	})
}

// targets returns the library and the programs that the manifest spells out.
func (c *crate) targets() (targets []project.Settings) {
	programs, _ := c.manifest.At("bin").([]any)
	for _, target := range append([]any{c.manifest.At("lib")}, programs...) {
		if table, ok := target.(map[string]any); ok {
			targets = append(targets, table)
		}
	}
	return targets
}

// buildScript returns the path of the crate's build script, which may not exist.
func (c *crate) buildScript() string {
	return path.Join(c.dir, cmp.Or(c.manifest.Text("package", "build"), "build.rs"))
}

// declare takes src/, and the folder of each target that lies elsewhere, less the build script.
func (b *cargoBuild) declare(t *project.Tree, dir string) project.Package {
	c := b.crates[dir]
	if c == nil {
		return project.Package{Dir: dir}
	}
	p := project.Package{Dir: dir, Name: c.manifest.Text("package", "name"), Complete: true}
	if c.excluded || c.manifest.At("workspace") != nil && c.manifest.At("package") == nil {
		return p
	}
	folders := []string{path.Join(dir, "src")}
	for _, target := range c.targets() {
		if file := target.Text("path"); file != "" && paths.Within(path.Join(dir, file), dir) {
			folders = append(folders, path.Dir(path.Join(dir, file)))
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		for _, name := range paths.Below(t.Files, folder) {
			if name != c.buildScript() && !project.IsGlob(name) {
				p.Modules = append(p.Modules, name)
			}
		}
	}
	return p
}
