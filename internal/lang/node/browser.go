package node

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/project"
)

// addBrowser adds Chromium or Chrome, as CHROME_BIN. An image has its own.
func addBrowser(t *lang.Toolchain, options *project.Options) error {
	if !options.Borrows() {
		return nil
	}
	browser := findBrowser(options)
	if browser == "" {
		return fault.Refuse("the tests run in a browser, and neither Chromium nor Chrome is on PATH").
			WithHint("install one, or name it with CHROME_BIN; one from a snap cannot run in a container")
	}
	t.Mount(filepath.Dir(browser))
	t.Defaults = append(t.Defaults, "CHROME_BIN="+browser)
	return nil
}

func findBrowser(options *project.Options) string {
	// The distributions' own commands are scripts that read settings from /etc.
	candidates := []string{os.Getenv("CHROME_BIN"), "/usr/lib/chromium/chromium", "/usr/lib64/chromium-browser/chromium-browser"}
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser"} {
		candidates = append(candidates, lang.LookUp(options, name))
	}
	candidates = append(candidates, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
	for _, name := range candidates {
		if resolved, err := filepath.EvalSymlinks(name); err == nil && filepath.IsAbs(name) && filepath.Base(resolved) != "snap" {
			return resolved
		}
	}
	return ""
}

// browserScripts lists, as JSON, the scripts that --files names, in its order and as seen from dir.
func (d *detector) browserScripts(dir string) []byte {
	scripts := project.Filter(d.Tree.InOrder(d.Options.Files), func(name string) bool { return path.Ext(name) == ".js" })
	for i, name := range scripts {
		scripts[i] = path.Join(strings.Repeat("../", strings.Count(path.Join("top", dir), "/")), name)
	}
	list, _ := json.Marshal(scripts) // it holds only text
	return list
}
