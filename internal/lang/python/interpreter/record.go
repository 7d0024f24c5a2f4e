package interpreter

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/project"
)

// maxBuiltSize bounds the built files that are taken from a plain install.
const maxBuiltSize = 1 << 30

// addBuiltFiles finds the project's plain install in a site, and lays what its build made beside the sources.
// Imports reach the copy, which would otherwise lack its extensions and generated modules.
func (d *detector) addBuiltFiles(s site) {
	for _, info := range matching(s.dir, "*.dist-info") {
		name, _, _ := strings.Cut(filepath.Base(info), "-")
		for _, p := range d.tree.Packages["python"] {
			// A name given in setup.py cannot be read, but then it is mostly that of the code's folder.
			if Canonical(name) == Canonical(p.Name) || p.Name == "" && (d.hasModule(p, name) || d.wasBuiltFrom(p, info)) {
				d.addRecorded(s, p, filepath.Base(info))
			}
		}
	}
}

func (d *detector) hasModule(p project.Package, name string) bool {
	return slices.ContainsFunc(p.Roots, func(root string) bool { return d.tree.Has(path.Join(root, strings.ToLower(name), "__init__.py")) })
}

func (d *detector) addRecorded(s site, p project.Package, info string) {
	record, unread := project.ReadText(s.dir, path.Join(info, "RECORD"))
	if errors.Is(unread, fs.ErrNotExist) {
		return
	}
	reader := csv.NewReader(strings.NewReader(record))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	if err = cmp.Or(unread, err); err != nil {
		d.notice("%s/RECORD cannot be read, so the project's built files are not copied: %v", info, err)
		return
	}
	var names []string
	for _, row := range rows {
		if name := path.Clean(row[0]); filepath.IsLocal(name) && !strings.HasPrefix(name, info+"/") && path.Ext(name) != ".pyc" {
			names = append(names, name)
		}
	}
	// An editable install records none of the sources, and has its built files in place.
	at := slices.IndexFunc(p.Roots, func(root string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return d.tree.Has(path.Join(root, name)) })
	})
	if at < 0 {
		return
	}
	var size int64
	for _, name := range names {
		inProject, installed := path.Join(p.Roots[at], name), filepath.Join(s.dir, name)
		file, err := os.Lstat(installed)
		if err != nil || !file.Mode().IsRegular() || resolve(installed) != installed || !d.belongsAt(p.Roots[at], name) {
			continue
		}
		if size += file.Size(); size > maxBuiltSize {
			d.notice("the built files of %s pass %d GiB, so the rest are not copied; install the project editable", info, maxBuiltSize>>30)
			return
		}
		d.setup.Extra[inProject] = installed
	}
}

// belongsAt reports whether an installed file is missing from the copy and has a place there: in one of the project's
// packages or its bundled libraries, and not below a link or a file.
func (d *detector) belongsAt(root, name string) bool {
	top, _, nested := strings.Cut(name, "/")
	if !nested || !strings.HasSuffix(top, ".libs") && !isDir(filepath.Join(d.tree.Root, root, top)) || d.tree.Has(path.Join(root, name)) {
		return false
	}
	for dir := path.Dir(path.Join(root, name)); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(d.tree.Root, dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	return true
}

// wasBuiltFrom reports whether the installer noted this package's folder as the origin.
func (d *detector) wasBuiltFrom(p project.Package, info string) bool {
	var origin struct{ URL string }
	if json.Unmarshal([]byte(text(filepath.Join(info, "direct_url.json"))), &origin) != nil {
		return false
	}
	address, err := url.Parse(origin.URL)
	return err == nil && address.Scheme == "file" && resolve(address.Path) == filepath.Join(d.tree.Root, p.Dir)
}
