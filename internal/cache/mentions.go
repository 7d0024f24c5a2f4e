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
	// literalArgument matches a whole argument that is plain text, and the next two match parts of that.
	literalArgument  = regexp.MustCompile(`^["']([^"'#{$\n]*)["']\s*[,)\]]`)
	firstFolder      = regexp.MustCompile(`^(?:\./)?(\w[\w.-]*)(?:/|$)`)
	starredExtension = regexp.MustCompile(`\*(\.\w+)$`)
	measuresFile     = regexp.MustCompile(`(?i)\b(l?stat(sync)?|getsize|metadata)\(|File\.(size|zero|empty|executable)|\baccess(sync)?\(`)
	scriptName       = regexp.MustCompile(`(?i)\.(sh|bash|mk)$|(^|/)(gnu)?makefile$`)
)

// listingWords has a part of each name that listsFolder matches, in lower case.
var listingWords = []string{"dir", "glob", "walk", "iter_modules", "fg.", "find.find"}

// mayList is true wherever listsFolder matches, and far quicker, since it tries only the lines that have one of those words.
func mayList(code string) bool {
	for line := range strings.Lines(code) {
		lower := strings.ToLower(line)
		// The arguments may start on a later line.
		if slices.ContainsFunc(listingWords, func(word string) bool { return strings.Contains(lower, word) }) && listsFolder.MatchString(line+"(") {
			return true
		}
	}
	return false
}

// asPath matches what stands before a name that is part of a path, or is imported.
const asPath = "([\"'`/]|\\b(import|from|mod)\\s(.*[\\s.,(])?)"

// anyOf returns a test of whether code has one of the names, right after a pattern.
func anyOf(before string, names []string) func(code string) bool {
	var quoted []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		quoted = append(quoted, regexp.QuoteMeta(strings.ToValidUTF8(name, "")))
	}
	pattern := regexp.MustCompile(before + "(" + strings.Join(quoted, "|") + `)(\W|$)`)
	return func(code string) bool {
		// The first test is far quicker.
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(code, name) }) && pattern.MatchString(code)
	}
}

func stemOf(name string) string {
	base := path.Base(name)
	if stem := strings.TrimSuffix(base, path.Ext(base)); stem != "" {
		return stem
	}
	return base
}

// maxNames keeps the search quick. More changes than that cost all verdicts.
const maxNames = 500

// A search is what the code is searched for. cause is a file to blame for what it finds.
type search struct {
	// names are those of files that came, went or changed as a test file. measured are those of edited files that nothing
	// opened.
	names, measured []string
	// mayUse, if set, finds the users of definitions.
	mayUse func(code string) bool
	// listed has the paths that came or went in folders that were listed.
	listed []string
	cause  string
}

// followMentions marks the code that may notice a file without opening it, that imports a changed test file, or that
// may use a definition which has come, gone or changed.
func (c *comparison) followMentions() error {
	s := search{mayUse: c.mayUse(c.now.Units)}
	for _, name := range slices.Concat(c.added, c.removed) {
		s.names = append(s.names, stemOf(name))
		if _, isCode := mutators.LanguageOf(name); !isCode && path.Dir(name) != "." {
			s.names = append(s.names, path.Base(path.Dir(name))) // a library may list the folder
		}
		if path.Dir(name) == "." || c.Files[path.Dir(name)].Read {
			s.listed = append(s.listed, name)
		}
	}
	for _, name := range c.unread {
		s.measured = append(s.measured, path.Base(name))
	}
	for followed := map[string]bool{}; c.spoiler == ""; s = (search{}) {
		for _, name := range c.causes {
			if !followed[name] && c.setupChanged(name) {
				s.names, followed[name] = append(s.names, stemOf(name)), true
			}
		}
		count := len(s.names) + len(s.measured)
		if count == 0 && s.mayUse == nil {
			break
		}
		// A command that names no tests may be any script, and so list anything.
		if s.cause = slices.Concat(c.added, c.removed, c.causes, c.unread)[0]; count+len(c.names) > maxNames || len(s.listed) > 0 && len(c.Tests) == 0 {
			c.spoil(s.cause)
		} else if err := c.search(s); err != nil {
			return err
		}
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

func (c *comparison) search(s search) error {
	names, measured := anyOf(asPath, s.names), anyOf(asPath, s.measured)
	lists := c.listing(s.listed)
	return c.now.EachFile(func(header *tar.Header, content io.Reader) error {
		name := header.Name
		if !c.Files[name].Read || header.Typeflag != tar.TypeReg || header.Size > mutators.MaxFileSize {
			return nil
		}
		raw, err := io.ReadAll(content)
		if _, isCode := mutators.LanguageOf(name); !isCode {
			// A shell lists folders with a mere star, and needs no quotes around a name.
			isScript := scriptName.MatchString(name) || bytes.HasPrefix(raw, []byte("#!"))
			if isScript && (len(s.listed) > 0 || anyOf("", slices.Concat(s.names, s.measured))(string(raw))) {
				c.spoil(s.cause)
			}
			return err
		}
		measures := len(s.measured) > 0 && (c.now.SeesOriginal || measuresFile.Match(raw))
		c.markMatching(name, raw, s.cause, func(code string) bool {
			return names(code) || measures && measured(code) || s.mayUse != nil && s.mayUse(code) || lists(code)
		})
		return err
	})
}

// listing returns a test of whether code may list a folder that holds one of these paths. It cannot if it spells out
// a folder or an extension that none of them has, unless a symlink goes by that name.
func (c *comparison) listing(paths []string) func(code string) bool {
	if len(paths) == 0 {
		return func(string) bool { return false }
	}
	parts := map[string]bool{}
	for _, name := range paths {
		parts[path.Ext(name)] = true
		for part := range strings.SplitSeq(name, "/") {
			parts[part] = true
		}
	}
	for name, described := range c.now.files {
		if strings.HasPrefix(described.Digest, linkDigest) {
			parts[path.Base(name)] = true
		}
	}
	return func(code string) bool {
		return mayList(code) && slices.ContainsFunc(listsFolder.FindAllStringIndex(code, -1), func(at []int) bool {
			argument := lang.Capture(literalArgument, code[at[1]:])
			folder, extension := lang.Capture(firstFolder, argument), lang.Capture(starredExtension, argument)
			return strings.Contains(argument, "..") || (folder == "" || parts[folder]) && (extension == "" || parts[extension])
		})
	}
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
		// A header's code is also its function's.
		switch key := unitName(unit.Kind, unit.Name); {
		case c.changed[key] || isOfKind(key, lang.Header, lang.Method, lang.Export) || !matches(unit.Code):
		case isOfKind(key, lang.Function, lang.Test, lang.Setup):
			c.changed[key], c.causes = true, append(c.causes, cause, name)
		case unit.Kind != lang.Import:
			c.spoil(cause)
		}
	}
}
