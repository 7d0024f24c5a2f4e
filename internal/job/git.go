package job

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mutbox/images"
	"mutbox/internal/changes"
	"mutbox/internal/lang"
)

var (
	// buildFile matches the names of the files that say how a project is built, or what its version is.
	buildFile = regexp.MustCompile(`(?i)^((gnu)?makefile|justfile|taskfile\.ya?ml|rakefile|gemfile|cmakelists\.txt|meson\.build|package\.json|` +
		`(cargo|pyproject)\.toml|setup\.(py|cfg)|(.*[._-])?(build|version|conftest|config)\.\w+|.*\.(mk|sh|rake|gemspec))$`)
	// asksGit matches a question to git, and the libraries that ask one.
	asksGit = regexp.MustCompile(`\bgit\b(?s:.){0,120}?\b(describe|rev-parse|rev-list|symbolic-ref|ls-files)\b|\bgit\W{1,20}(args?\W+)?(log|show|tag|branch|status)\b|\.git/HEAD|` +
		`(?i)\b(setuptools[-_]scm|use_scm_version|hatch[-_]vcs|versioneer|versioningit|dunamai|dynamic[-_]versioning|pbr|vergen|git[-_](version|rev|revision|describe|testament))\b|source\s*=\s*"scm"`)
)

// A gitStandIn is a .git folder for the snapshot that tells a build its version, and holds none of the history.
type gitStandIn struct {
	// files maps paths in the project to the host's files.
	files map[string]string
	tags  []string
}

// standInForGit returns the files of a .git for a project whose build asks git, and otherwise none.
func (j *job) standInForGit(found *lang.Suite) (map[string]string, error) {
	if j.outside.git == nil {
		j.outside.git = &gitStandIn{files: map[string]string{}}
		if err := j.writeStandIn(j.outside.git); err != nil {
			return nil, err
		}
	}
	if len(j.outside.git.files) > 0 {
		found.Settings = append(slices.Clip(found.Settings), "git tags="+strings.Join(j.outside.git.tags, " "))
	}
	return j.outside.git.files, nil
}

func (j *job) writeStandIn(git *gitStandIn) error {
	top, _ := changes.Locate(j.cfg.Root)
	if j.cfg.CopyGit || j.cfg.Untrusted || top == "" || top != j.cfg.Root && images.WhyPrivate(top) != "" || !j.buildAsksGit() {
		return nil
	}
	contents, tags := changes.StandIn(j.cfg.Root, j.tree.Has)
	if len(contents) == 0 {
		return nil
	}
	folder, err := j.scratchFolder("git")
	if err != nil {
		return err
	}
	git.tags = tags
	for name, content := range contents {
		file := filepath.Join(folder, strconv.Itoa(len(git.files)))
		git.files[path.Join(".git", name)] = file
		err = errors.Join(err, os.WriteFile(file, content, 0o600))
	}
	return err
}

func (j *job) buildAsksGit() bool {
	return asksGit.MatchString(j.cfg.Build+" "+strings.Join(j.cfg.Command, " ")) || slices.ContainsFunc(j.tree.SourceFiles, func(name string) bool {
		return buildFile.MatchString(path.Base(name)) && asksGit.MatchString(j.tree.Text(name))
	})
}
