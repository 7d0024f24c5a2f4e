package reports

// An Edit is the smallest change that produces a mutant. Two mutants that give the same file have equal edits,
// even if their tools chose different spans.
type Edit struct {
	File       string
	Start, End int // byte offsets
	Text       string
}

// Edit reduces a replacement to its Edit. It returns false if the report has no such file or location.
func (d *Describer) Edit(path string, at Location, replacement string) (Edit, bool) {
	if d.report.Files[path] == nil {
		return Edit{}, false
	}
	source := d.source(path)
	text, start, end := source.text, source.offset(at.Start), source.offset(at.End)
	if end < start || at.End.Line > len(source.lines) {
		return Edit{}, false
	}
	// Amid repeated text, several positions give the same result. Move the change to the last of them.
	for start < len(text) && (start < end || replacement != "") {
		if start == end {
			replacement, end = replacement+text[end:end+1], end+1
		} else if replacement == "" && end < len(text) {
			replacement, end = text[end:end+1], end+1
		}
		if replacement == "" || replacement[0] != text[start] {
			break
		}
		replacement, start = replacement[1:], start+1
	}
	for start < end && replacement != "" && replacement[len(replacement)-1] == text[end-1] {
		replacement, end = replacement[:len(replacement)-1], end-1
	}
	return Edit{path, start, end, replacement}, true
}
