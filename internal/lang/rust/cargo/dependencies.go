package cargo

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mutbox/internal/lang"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/sandbox"
)

// dependencies are the crates from registries and git repositories. One box builds them for all, before any test has run in it.
type dependencies struct {
	// kept, unless nil, has them from earlier runs.
	kept lang.KeptBuilds
	// byPaths has a *builtOnce for the sandbox.Paths of each box.
	byPaths sync.Map
}

type builtOnce struct {
	sync.Mutex
	isTried bool
	packed  *lang.Archive
}

var (
	manifestName = regexp.MustCompile(`(^|/)(Cargo\.(toml|lock)|\.cargo/config(\.toml)?|rust-toolchain(\.toml)?)$`)
	// namesDependency matches a table of dependencies that has an entry.
	namesDependency = regexp.MustCompile(`(?m)dependencies(\.|\]\s*(#.*\s*)*[^\s\[#]|\s*=)`)
)

// newDependencies returns nil for a project that has none.
func newDependencies(s *lang.Suite) *dependencies {
	tree := s.Project.Tree
	if s.Plain.Prepare == nil || !slices.ContainsFunc(tree.Files, func(name string) bool {
		return path.Base(name) == "Cargo.toml" && namesDependency.MatchString(tree.Text(name))
	}) {
		return nil
	}
	return &dependencies{}
}

// inputsOf returns a digest of the project's files that decide what is built. Those include vendored crates, whose edits Cargo
// does not look for.
func inputsOf(tree *project.Tree) []byte {
	digest := sha256.New()
	for _, name := range tree.Files {
		var inputs []string
		if manifestName.MatchString(name) {
			inputs = []string{name}
		} else if path.Base(name) == ".cargo-checksum.json" {
			inputs = paths.Below(tree.Files, path.Dir(name))
		}
		for _, input := range inputs {
			content, err := project.ReadSource(tree.Root, input)
			if info, _ := os.Lstat(filepath.Join(tree.Root, input)); err != nil && info != nil {
				// The time stands for a file that is too large to read.
				content = fmt.Append(nil, info.Size(), info.ModTime())
			}
			_, _ = fmt.Fprintf(digest, "%q %x\n", input, sha256.Sum256(content))
		}
	}
	return digest.Sum(nil)
}

// KeepBuildsIn implements lang.BuildKeeper.
func (r *Runner) KeepBuildsIn(kept lang.KeptBuilds) {
	if r.dependencies != nil {
		r.dependencies.kept = kept
	}
}

// provideDependencies gives a new box the built dependencies. If that fails, cargo builds them there when it needs them.
// It returns the time that it has spent on the box's Prepare.
func (s *session) provideDependencies() (prepared sandbox.Budget, err error) {
	if s.dependencies == nil {
		return prepared, nil
	}
	// Every job that runs the project's code comes after this one, so a box without this folder has run none.
	if result, err := s.box.Run(s.ctx, s.tool("mkdir", s.inCache("target"))); err != nil || !succeeded(result) {
		return prepared, err
	}
	stored, _ := s.dependencies.byPaths.LoadOrStore(s.box.Paths(), &builtOnce{})
	once := stored.(*builtOnce)
	once.Lock()
	if !once.isTried {
		once.packed, prepared, err = s.findDependencies()
		once.isTried = err == nil
	}
	packed := once.packed
	once.Unlock()
	if err == nil {
		_, err = s.unpack(packed, "unpack-dependencies", s.inCache(dependenciesFolder))
	}
	return prepared, err
}

// findDependencies takes them from an earlier run, or else builds them. Cargo's own fingerprints check the rest of what they depend on.
func (s *session) findDependencies() (packed *lang.Archive, prepared sandbox.Budget, err error) {
	kept, folders := s.dependencies.kept, s.box.Paths()
	key := fmt.Sprintf("%x %q %q %q", inputsOf(s.suite.Project.Tree), s.call.Args, s.suite.Passed, folders)
	if kept != nil {
		if file, size := kept.Open(key); file != nil {
			// The cache of verdicts goes by the files that a run has opened, and the build that is spared would have opened these.
			_, err = s.box.Run(s.ctx, s.script("folders.sh", "open-vendored", folders.Root))
			return &lang.Archive{File: file, Size: size, Paths: folders}, prepared, err
		}
	}
	var hashes []string
	job := s.tool(append(s.call.Build(), "--message-format=json")...)
	job.Prepare = s.Step(s.box, s.Prepare)
	result, err := lang.RunByLine(s.ctx, s.box, job, func(line []byte) { hashes = append(hashes, hashesIn(line)...) })
	if err != nil || !succeeded(result) || len(hashes) == 0 {
		return nil, result.Built, err
	}
	slices.Sort(hashes)
	packed, err = s.pack([]byte(strings.Join(slices.Compact(hashes), "\n")+"\n"), "pack-dependencies", s.inCache("target"))
	if packed != nil && kept != nil {
		kept.Keep(key, packed.Reader(), packed.Size)
	}
	return packed, result.Built, err
}

// unitHash matches what Cargo puts into the names of all files and folders of one compiled unit.
var unitHash = regexp.MustCompile(`\b[0-9a-f]{16}\b`)

// hashesIn returns those of a dependency's unit, if a line of cargo's JSON is about one.
func hashesIn(line []byte) (hashes []string) {
	var said struct {
		Package   string `json:"package_id"`
		Filenames []string
		OutDir    string `json:"out_dir"`
	}
	if json.Unmarshal(line, &said) != nil || strings.Contains(said.Package, "path+file:") {
		return nil
	}
	for _, name := range append(said.Filenames, said.OutDir) {
		if found := unitHash.FindAllString(name, -1); len(found) > 0 {
			hashes = append(hashes, found[len(found)-1])
		}
	}
	return hashes
}
