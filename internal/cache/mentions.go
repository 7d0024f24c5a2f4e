package cache

import (
	"archive/tar"
	"bytes"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/mutators"
)

// The kernel shows which files are opened, but not who asks whether a file exists, and it shows no difference between a
// test that lists a folder and a framework that looks for tests. So code that could do those things counts as changed.

var (
	listsFolder = regexp.MustCompile(`(?i)\b(listdir|scandir|iterdir|[ir]?glob(sync|by)?|read_?dir(sync)?|opendir(sync)?|(os|filepath)\.walk|walkdir(::new)?|` +
		`walk_packages|iter_modules)\s*[(<]|\b(glob|fg)\.(sync|async)\b|\bDir(\[|\.(glob|entries|children|each_child|foreach|empty))|\bFind\.find\b`)
	measuresFile = regexp.MustCompile(`(?i)\b(l?stat(sync)?|getsize|metadata)\(|File\.(size|zero|empty|executable)|\baccess(sync)?\(`)
	scriptName   = regexp.MustCompile(`(?i)\.(sh|bash|mk)$|(^|/)(gnu)?makefile$`)
)

// naming matches code that spells one of the names as a path or imports it.
func naming(names []string) *regexp.Regexp {
	quoted := make([]string, len(names))
	for i, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		quoted[i] = regexp.QuoteMeta(strings.ToValidUTF8(name, ""))
	}
	quoted = slices.DeleteFunc(quoted, func(name string) bool { return name == "" })
	if len(quoted) == 0 {
		return regexp.MustCompile(`[^\s\S]`)
	}
	return regexp.MustCompile("([\"'`/]|\\b(import|from|mod)\\s(.*[\\s.,(])?)(" + strings.Join(quoted, "|") + `)(\W|$)`)
}

func stemOf(name string) string {
	base := path.Base(name)
	if stem := strings.TrimSuffix(base, path.Ext(base)); stem != "" {
		return stem
	}
	return base
}

// maxNames keeps the search for mentions quick. More changes than that cost all verdicts.
const maxNames = 500

// followMentions marks the code that may notice a file without opening it, and the code that imports a changed test file.
func (c *comparison) followMentions() error {
	var names, measured []string
	listed := ""
	for _, name := range slices.Concat(c.added, c.removed) {
		names = append(names, stemOf(name))
		if _, isCode := mutators.LanguageOf(name); !isCode && path.Dir(name) != "." {
			names = append(names, path.Base(path.Dir(name))) // a library may list the folder
		}
		if path.Dir(name) == "." || c.Files[path.Dir(name)].Read {
			listed = name
		}
	}
	for _, name := range c.unread {
		measured = append(measured, path.Base(name))
	}
	if len(names)+len(measured) > maxNames {
		c.spoil(slices.Concat(c.added, c.removed, c.unread)[0])
	}
	// A command that names no tests may be any script.
	if listed != "" && len(c.Tests) == 0 {
		c.spoil(listed)
	}
	followed := map[string]bool{}
	for c.spoiler == "" {
		for _, name := range c.causes {
			if !followed[name] && c.setupChanged(name) {
				names, followed[name] = append(names, stemOf(name)), true
			}
		}
		if len(names)+len(measured) == 0 {
			break
		}
		if err := c.search(mention{naming(names), naming(measured), slices.Concat(c.added, c.removed, c.unread, c.causes)[0], listed != ""}); err != nil {
			return err
		}
		names, measured, listed = nil, nil, ""
	}
	return nil
}

func (c *comparison) setupChanged(name string) bool {
	for unit := range c.now.files[name].Units {
		if isOfKind(unit, lang.Setup) && c.changed[unit] {
			return true
		}
	}
	return false
}

// A mention is what one search looks for. cause is a file to blame for what it finds.
type mention struct {
	names, measured *regexp.Regexp
	cause           string
	listing         bool
}

func (c *comparison) search(m mention) error {
	return c.now.EachFile(func(header *tar.Header, content io.Reader) error {
		name := header.Name
		if !c.Files[name].Read || header.Typeflag != tar.TypeReg || header.Size > mutators.MaxFileSize {
			return nil
		}
		raw, err := io.ReadAll(content)
		if _, isCode := mutators.LanguageOf(name); !isCode {
			// A shell lists folders with a mere star, and needs no quotes around a name.
			if (m.listing || len(c.unread) > 0 && measuresFile.Match(raw) || m.names.Match(raw)) && (scriptName.MatchString(name) || bytes.HasPrefix(raw, []byte("#!"))) {
				c.spoil(m.cause)
			}
			return err
		}
		measures := c.now.SeesOriginal || len(c.unread) > 0 && measuresFile.Match(raw)
		c.markMatching(name, raw, m.cause, func(code string) bool {
			return m.names.MatchString(code) || measures && m.measured.MatchString(code) || m.listing && listsFolder.MatchString(code)
		})
		return err
	})
}

func (c *comparison) markMatching(name string, raw []byte, cause string, matches func(code string) bool) {
	if !matches(string(raw)) {
		return
	}
	var frame string
	var units []lang.Unit
	if split := c.now.Units.Split; split != nil {
		frame, units = split(name, raw)
	}
	if frame == "" && len(units) == 0 || matches(frame) {
		c.spoil(cause)
	}
	for _, unit := range units {
		if matches(unit.Code) {
			c.changed[unitName(unit.Kind, unit.Name)] = true
			c.causes = append(c.causes, cause, name)
		}
	}
}
