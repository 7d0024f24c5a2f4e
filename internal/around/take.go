package around

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mutbox/images"
	"mutbox/internal/changes"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/internal/secrets"
)

// maxFiles and maxBytes bound all that comes along, since each run copies it.
const maxFiles, maxBytes = 50_000, 512 << 20

// loginFolder matches a path in a folder where programs keep their logins.
var loginFolder = regexp.MustCompile(`(^|/)\.(ssh|aws|azure|gnupg|kube|docker|bundle)/`)

// take adds a file or folder, and follows what that names in turn.
func (s *Search) take(named, real string) {
	if s.seen[named] {
		return
	}
	s.seen[named] = true
	for _, name := range []string{real, named} {
		if why := images.WhyPrivate(name); why != "" {
			s.refuse(named, "it is "+why)
			return
		}
	}
	if !s.isTaken(real) {
		files, err := s.list(real)
		if err != nil {
			s.refuse(named, err.Error())
			return
		}
		if len(files) == 0 {
			return
		}
		s.places[real] = real
		defer s.follow(files)
	}
	if named != real && !paths.Within(s.Root, real) && paths.Leads(real) {
		s.places[named] = real
	}
}

func (s *Search) isTaken(name string) bool {
	for dir := range paths.Upwards(name) {
		if s.places[dir] == dir {
			return true
		}
	}
	return false
}

// list enters the files of a neighbour, and returns them.
func (s *Search) list(place string) ([]string, error) {
	tree := &project.Tree{Root: filepath.Dir(place), Files: []string{filepath.Base(place)}}
	if info, err := os.Stat(place); err == nil && info.IsDir() {
		if tree, err = project.List(place, s.layouts); err != nil {
			return nil, err
		}
	}
	found, size := map[string]int64{}, s.size
	var withheld []string
	mayBeSecret := s.secretsOf(tree.Root)
	for _, name := range tree.Files {
		file := filepath.Join(tree.Root, name)
		info, err := os.Lstat(file)
		switch _, known := s.files[file]; {
		case err != nil || paths.Within(file, s.Root):
		case mayBeSecret(name):
			withheld = append(withheld, s.relative(file))
		case known:
			found[file] = info.Size()
		default:
			found[file], size = info.Size(), size+info.Size()
		}
	}
	if len(s.files)+len(found) > maxFiles || size > maxBytes {
		return nil, fmt.Errorf("the neighbours would pass %d files or %d MiB; --mount shares a folder of any size", maxFiles, maxBytes>>20)
	}
	if len(withheld) > 0 {
		s.notice("these files beside the project may hold secrets, so the sandbox does not get them: %s", project.SomeOf(withheld))
	}
	for _, name := range tree.Dependencies {
		s.AddInstalled(filepath.Join(tree.Root, name))
	}
	maps.Copy(s.files, found)
	s.size = size
	return slices.Sorted(maps.Keys(found)), nil
}

// AddInstalled takes a folder of installed packages, if it is one outside the project.
func (s *Search) AddInstalled(folder string) {
	if info, err := os.Lstat(folder); err == nil && info.IsDir() && !paths.Within(folder, s.Root) && !slices.Contains(s.Installed, folder) {
		s.Installed = append(s.Installed, folder)
	}
}

// secretsOf returns a test for the files of a folder. Nothing masks a neighbour's secrets, so all files of variables stay out.
func (s *Search) secretsOf(folder string) func(name string) bool {
	isTracked := func(name string) bool {
		return s.repository.Tracked[strings.TrimPrefix(folder+"/"+name, s.repository.Top+"/")]
	}
	if top, _ := changes.Locate(folder); s.repository == nil || top != s.repository.Top {
		tracked, _ := changes.Tracked(folder) // with no index, nothing counts as tracked
		isTracked = func(name string) bool { return tracked[name] }
	}
	return func(name string) bool {
		kind, base := secrets.KindOf(name), strings.ToLower(path.Base(name))
		switch {
		case kind == secrets.Variables:
			return true
		case isTracked(name) || slices.ContainsFunc(s.rules, func(rules Rules) bool { return rules.Manifests.Match(base) }):
			return false
		case kind == secrets.Settings && !loginFolder.MatchString(name):
			return len(secrets.InFile(name, []byte(s.Text(folder, name)))) > 0
		}
		return kind == secrets.Credentials || loginFolder.MatchString(name)
	}
}
