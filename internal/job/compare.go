package job

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/images"
	"mutbox/internal/lang"
	"mutbox/internal/paths"
	"mutbox/internal/secrets"
	"mutbox/sandbox"
)

// lackingScript prints those of its arguments that a box lacks. One with no slash is a program, and the others are paths.
const lackingScript = `for x; do case $x in */*) [ -e "$x" ] ;; *) command -v "$x" >/dev/null ;; esac || printf '%s\n' "$x"; done`

// compareWithHost looks for something that a failure names, and that this machine has and the sandbox lacks.
// It returns that difference with its cure, or "".
func (j *job) compareWithHost(ctx context.Context, s *suite, message string, output []byte) string {
	// A stranger's output must not choose what the user is invited to share.
	if j.cfg.Untrusted {
		return ""
	}
	c := cluesIn(message, output)
	if cure := j.lackingFile(ctx, s, c); cure != "" {
		return cure
	}
	var unpassed []string
	for _, name := range c.variables {
		if os.Getenv(name) != "" && lang.Env(slices.Concat(s.Passed, s.Defaults)).Get(name) == "" {
			unpassed = append(unpassed, name)
		}
	}
	switch {
	case len(unpassed) > 0:
		names := strings.Join(unpassed, ",")
		return fmt.Sprintf("your shell sets %s, and the sandbox does not: add --pass-env %s", names, names)
	case c.git && !j.cfg.CopyGit && paths.Exists(filepath.Join(j.cfg.Root, ".git", "HEAD")):
		return "the sandbox does not have the project's git history: add --copy-git"
	case c.network && !hasNetwork(j.cfg) && !j.cfg.OnHost:
		return "the sandbox has no network, and reaches no service of this machine: add --network host"
	case c.colour && lang.Env(s.Passed).Get("FORCE_COLOR") == "":
		return "the tests check colours, and have no terminal in the sandbox: try --pass-env FORCE_COLOR=1"
	}
	return ""
}

// lackingFile asks a box for the paths and programs that a failure names and this machine has.
func (j *job) lackingFile(ctx context.Context, s *suite, c clues) string {
	onHost := j.hostPaths(s, c.paths)
	programs := slices.DeleteFunc(c.programs, func(name string) bool { return lang.LookUp(&j.cfg.Options, name) == "" })
	if len(onHost)+len(programs) == 0 {
		return ""
	}
	box, err := s.sandbox.Start(ctx)
	if err != nil {
		return "" // the failure itself is what the user needs to hear
	}
	defer func() { _ = box.Close() }()
	cures, argv := map[string]string{}, []string{"sh", "-c", lackingScript, "sh"}
	for _, name := range onHost {
		// A private copy stands elsewhere, and so does all that is named from it.
		relative, _ := filepath.Rel(j.cfg.Root, name.path) // both are absolute
		inBox := name.path
		if name.fromProject {
			inBox = filepath.Join(box.Paths().Root, relative)
		}
		cures[inBox], argv = j.cureForPath(name.path), append(argv, inBox)
	}
	for _, name := range programs {
		cures[name], argv = j.cureForProgram(name), append(argv, name)
	}
	job := sandbox.Job{Program: s.runner.Program(soloBox{box}, argv), Budget: sandbox.Budget{Wall: shortRunTime}, KeepOutput: true}
	result, _ := box.Run(ctx, job) // with no answer, no difference is known
	for name := range strings.SplitSeq(string(result.Output), "\n") {
		if cures[name] != "" {
			return cures[name]
		}
	}
	return ""
}

type hostPath struct {
	path        string
	fromProject bool
}

// privateCopy matches the folder that holds a copy of the project outside a container.
var privateCopy = regexp.MustCompile(`^/.*/mutbox-\d+/copy/`)

// hostPaths returns what the paths in the tests' output stand for on this machine, as far as they exist.
func (j *job) hostPaths(s *suite, named []string) (found []hostPath) {
	for _, name := range named {
		candidates := []hostPath{{filepath.Clean(name), paths.Within(name, j.cfg.Root)}}
		if below := privateCopy.ReplaceAllString(name, ""); below != name {
			candidates = nil
			for above := range paths.Upwards(filepath.Dir(j.cfg.Root)) {
				candidates = append(candidates, hostPath{filepath.Join(above, below), true})
			}
		} else if !filepath.IsAbs(name) {
			candidates = []hostPath{{filepath.Join(j.cfg.Root, s.Dir, name), true}}
		}
		if at := slices.IndexFunc(candidates, func(c hostPath) bool { return paths.Leads(c.path) }); at >= 0 {
			found = append(found, candidates[at])
		}
	}
	return found
}

// cureForPath returns "" for a path that the user should not be invited to share.
func (j *job) cureForPath(name string) string {
	name = paths.Resolve(name)
	if inside, ok := paths.Inside(j.cfg.Root, name); ok {
		if paths.WithinAny(inside, []string{".git", ".mutbox"}) {
			return ""
		}
		return fmt.Sprintf("%s is left out of the sandbox's copy of the project: add --files '**' --files %s", inside, shellquote.Join("./"+inside))
	}
	if images.WhyPrivate(name) != "" || secrets.KindOf(name) >= secrets.Credentials {
		return ""
	}
	return fmt.Sprintf("%s lies outside the project, so the sandbox lacks it: add --mount %s", name, shellquote.Join(name))
}

func (j *job) cureForProgram(name string) string {
	if !j.cfg.Borrows() {
		return fmt.Sprintf("this machine has %s, and the image does not: name one that has it with --base-image or --image", name)
	}
	program := lang.LookUp(&j.cfg.Options, name)
	return fmt.Sprintf("%s is on your PATH, and not on the sandbox's: add --mount %s --pass-env PATH", name, shellquote.Join(program))
}
