package lang

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mutbox/mutators"
)

var word = regexp.MustCompile(`[\pL\pN_$]+`)

// A Splitter takes the units out of one file.
type Splitter struct {
	text           string
	comments, cuts []Cut
	units          []Unit
	// origins says where each imported name comes from.
	origins map[string]string
	kept    string
	// rests has the range of each unit that AddRest has made, by its place among the units.
	rests map[int]mutators.Span
}

// NewSplitter takes the comments that no unit is to have.
func NewSplitter(text string, comments []Cut) *Splitter {
	return &Splitter{text: text, comments: comments, origins: map[string]string{}, rests: map[int]mutators.Span{}}
}

// Code returns a range of the text, without its comments.
func (s *Splitter) Code(start, end int) string { return excerpt(s.text, start, end, s.comments) }

// Add makes a unit. Its text stays in the rest until it is cut.
func (s *Splitter) Add(kind UnitKind, name, code string) {
	s.units = append(s.units, Unit{kind, name, code})
}

// Replace leaves a text in the place of a range.
func (s *Splitter) Replace(start, end int, left string) {
	s.cuts = append(s.cuts, Cut{start, end, left})
}

// Remove leaves no trace of a range.
func (s *Splitter) Remove(start, end int) { s.cuts = append(s.cuts, cutLines(s.text, start, end)) }

// Keep adds a text to the rest, in place of code that is removed.
func (s *Splitter) Keep(code string) { s.kept += "\n" + code }

// AddBody makes a unit of a function with braces, and leaves its header in the rest.
func (s *Splitter) AddBody(f mutators.Function) {
	s.Add(Function, f.Name, s.Code(f.Start, f.End))
	s.Replace(f.Body, f.End, "{}")
}

// AddWhole takes out a function with its header, which is of the kind Header or Method. A public one gets an Export.
func (s *Splitter) AddWhole(f mutators.Function, kind UnitKind, header string, isPublic bool) {
	s.Add(Function, f.Name, s.Code(f.Start, f.End))
	s.Add(kind, f.Name, header)
	if s.Remove(f.Start, f.End); isPublic {
		s.Add(Export, f.Name, header)
	}
}

// AddRest takes out a range, and makes a unit of what the other cuts leave of it. Words still counts that as part of the rest.
func (s *Splitter) AddRest(kind UnitKind, name string, start, end int) {
	s.rests[len(s.units)] = mutators.Span{Start: start, End: end}
	s.Add(kind, name, "")
}

// Bind makes the origin of an imported name part of all code that spells the name. The import can then be removed.
func (s *Splitter) Bind(name, origin string) { s.origins[name] += "\n" + origin }

// Words counts what the functions and tests so far spell, and what the rest does.
func (s *Splitter) Words() (inUnits, inRest map[string]int) {
	inUnits, inRest = map[string]int{}, map[string]int{}
	count := func(words map[string]int, code string) {
		for _, name := range word.FindAllString(code, -1) {
			words[name]++
		}
	}
	for _, unit := range s.units {
		if unit.Kind == Function || unit.Kind == Test {
			count(inUnits, unit.Code)
		}
	}
	count(inRest, s.rest())
	return inUnits, inRest
}

// Finish returns what is left of the text, and the units.
func (s *Splitter) Finish() (rest string, units []Unit) {
	inner := inOrder(slices.Concat(s.cuts, s.comments))
	for i, span := range s.rests {
		s.units[i].Code = excerpt(s.text, span.Start, span.End, inner)
		s.Remove(span.Start, span.End)
	}
	for i, unit := range s.units {
		if unit.Kind == Function || unit.Kind == Test || unit.Kind == Declaration {
			s.units[i].Code = s.WithOrigins(unit.Code)
		}
		// A name that is passed on may be one that is imported.
		if unit.Kind == Declaration {
			s.units[i].Code += s.origins[unit.Name]
		}
	}
	return s.WithOrigins(s.rest()), s.units
}

func (s *Splitter) rest() string {
	return strings.TrimSpace(excerpt(s.text, 0, len(s.text), inOrder(slices.Concat(s.cuts, s.comments))) + s.kept)
}

// WithOrigins adds to code those of the imported names that it spells.
func (s *Splitter) WithOrigins(code string) string {
	if len(s.origins) == 0 {
		return code
	}
	var origins []string
	for _, name := range word.FindAllString(code, -1) {
		if origin, isImported := s.origins[name]; isImported {
			origins = append(origins, origin+" for "+name)
		}
	}
	slices.Sort(origins)
	return code + strings.Join(slices.Compact(origins), "")
}

// A Cut is a range of bytes, and the text that takes its place.
type Cut struct {
	Start, End int
	Left       string
}

// inOrder sorts cuts, each before those that start inside it.
func inOrder(cuts []Cut) []Cut {
	slices.SortStableFunc(cuts, func(a, b Cut) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return cuts
}

// excerpt returns a range of a text, without those of the cuts that lie inside it. They must be in order,
// and one that starts inside another is dropped.
func excerpt(text string, start, end int, cuts []Cut) string {
	var rest strings.Builder
	first, _ := slices.BinarySearchFunc(cuts, start, func(cut Cut, at int) int { return cut.Start - at })
	for _, cut := range cuts[first:] {
		if cut.Start >= end {
			break
		}
		if cut.Start >= start && cut.End <= end {
			rest.WriteString(text[start:cut.Start] + cut.Left)
			start = cut.End
		}
	}
	return rest.String() + text[start:end]
}

// Outermost leaves out the functions that lie inside others.
func Outermost(functions []mutators.Function) (outer []mutators.Function) {
	for _, f := range functions {
		if len(outer) == 0 || f.Start >= outer[len(outer)-1].End {
			outer = append(outer, f)
		}
	}
	return outer
}

// cutLines cuts a range with the blank space before it, so that the rest is the same with and without it.
func cutLines(text string, start, end int) Cut {
	return Cut{Start: len(strings.TrimRight(text[:start], " \t\r\n")), End: end}
}

// CutComments cuts the comments that end their line, unless they speak to a tool.
func CutComments(text string, comments []mutators.Span, speaksToTool func(comment string) bool) (cuts []Cut) {
	for _, comment := range comments {
		endsLine := comment.End == len(text) || text[comment.End] == '\n' || text[comment.End] == '\r'
		if endsLine && !speaksToTool(comment.In(text)) {
			cuts = append(cuts, cutLines(text, comment.Start, comment.End))
		}
	}
	return cuts
}

// ReadOutline reads a file for a Split. It returns nil for one that cannot be read whole.
func ReadOutline(name string, raw []byte) *mutators.Outline {
	source, err := mutators.Decode(name, raw)
	if err != nil {
		return nil
	}
	return source.Outline()
}
