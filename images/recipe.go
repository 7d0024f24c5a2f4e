package images

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

//go:embed install.sh
var installScript string

// The places of a built environment, which the install scripts name too.
const (
	// Prefix holds all that is installed.
	Prefix = "/opt/mutbox"
	// InstallUser runs the installation, and owns nothing else.
	InstallUser = 65534
	// SetupPath is where an image has its recipe's SetupScript.
	SetupPath = Prefix + "/recipes/setup.sh"
	manifests = Prefix + "/project"
	// private is the installation's home folder. It is gone before the image is made.
	private = Prefix + "/private"
)

// A Recipe says how to make an image with a project's dependencies and none of its code.
type Recipe struct {
	// Base is the image to start from, and Installs says in a few words what is added.
	Base, Installs string
	// Script is the text of the shell script that installs, and gets Args. SetupScript is kept in the image for Setup.
	Script, SetupScript string
	Args                []string
	// Files are the manifests and lock files. Stubs are empty files that a manifest needs in order to be read.
	Files map[string][]byte
	Stubs []string
	// Env holds the image's NAME=VALUE pairs, and Bins go first in its PATH.
	Env, Bins []string
	// Setup is the command, if any, that fits each box's copy of the project to the image.
	Setup []string
}

// Access is what an installation needs in order to reach its packages. No image keeps it.
type Access struct {
	// Env holds NAME=VALUE pairs, and Files the contents of paths below the home folder.
	Env   []string
	Files map[string][]byte
	// Certificates are trusted beside the base image's own.
	Certificates []byte
}

// Digest is equal for two recipes only if they install the same.
func (r Recipe) Digest() string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %q %q",
		installScript, r.Script, r.SetupScript, r.Base, r.Args, r.Env, r.Bins, r.Files)))
}

// setupVariable holds a recipe's Setup in its image, so that the image also works when it is given as --image.
const setupVariable = "MUTBOX_IMAGE_SETUP="

// WithSetupInImage returns the recipe whose image names its own Setup.
func (r Recipe) WithSetupInImage() Recipe {
	if r.Setup != nil {
		r.Env = append(slices.Clip(r.Env), setupVariable+shellquote.Join(r.Setup...))
	}
	return r
}

// CutSetup takes the Setup, if there is one, out of an image's variables.
func CutSetup(env []string) (rest, setup []string) {
	for _, variable := range env {
		if command, found := strings.CutPrefix(variable, setupVariable); !found {
			rest = append(rest, variable)
		} else if words, err := shellquote.Split(command); err == nil && len(words) > 0 {
			setup = words
		}
	}
	return rest, setup
}

// Command is what installs the recipe, once its archive is unpacked.
func (r Recipe) Command() []string {
	return slices.Concat([]string{"sh", Prefix + "/recipes/install.sh"}, r.Args)
}

// Archive returns a tar to unpack at the base image's root.
func (r Recipe) Archive(access Access) ([]byte, error) {
	files := map[string][]byte{
		private + "/variables": nil, private + "/more.pem": access.Certificates, manifests + "/.keep": nil,
		Prefix + "/recipes/install.sh": []byte(installScript), Prefix + "/recipes/recipe.sh": []byte(r.Script), SetupPath: []byte(r.SetupScript),
	}
	for _, variable := range access.Env {
		files[private+"/variables"] = fmt.Appendln(files[private+"/variables"], "export", shellquote.Join(variable))
	}
	for _, name := range r.Stubs {
		files[path.Join(manifests, name)] = nil
	}
	for folder, contents := range map[string]map[string][]byte{manifests: r.Files, private: access.Files} {
		for name, content := range contents {
			files[path.Join(folder, path.Join("/", name))] = content
		}
	}
	a, made := archive{owner: InstallUser}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		folder := path.Dir(Prefix)
		for part := range strings.SplitSeq(strings.TrimPrefix(path.Dir(name), folder+"/"), "/") {
			if folder = path.Join(folder, part); !made[folder] {
				a.folder(folder, 0o755)
				made[folder] = true
			}
		}
		a.file(name, 0o644, files[name])
	}
	return a.finish()
}
