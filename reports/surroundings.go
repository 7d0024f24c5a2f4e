package reports

import "regexp"

// A circumstance scales the harm of the gaps whose text it matches.
type circumstance struct {
	factor  float64
	pattern *regexp.Regexp
}

func where(factor float64, pattern string) circumstance {
	return circumstance{factor, regexp.MustCompile(pattern)}
}

var (
	// These match a gap's statement, or the header of a block around it.
	surroundings = []circumstance{
		where(0.1, `no cover|nocov|(istanbul|c8|v8) ignore|TYPE_CHECKING|__name__ ==|require\.main ==`),
		where(0.15, `(?i)version_info|sys\.platform|os\.name|\bpypy\b|process\.platform|runtime\.GO|RUBY_(VERSION|ENGINE|PLATFORM)|ImportError|LoadError|NODE_ENV|__DEV__`),
		where(0.3, `typeof (window|document|process|global|globalThis|self|console|module|define|[A-Z]\w+)\b|hasattr\((sys|os)\b|\b[A-Z]\w+\.[\w.]+ \|\| function\b`),
		where(0.4, `^(const |let |var )?_?(error_?|err_?)?([mM]essage|[mM]sg) (\+|:)?= `),
		where(0.15, `(?i)^[\w.]*\b_?(log|logger|logging|console|warnings|tracing)(\.|::)\w+!?\(|^(warn|debug|trace|print|eprintln)!?[ (]|^if \W*([\w.]*\.)?_?(debug|verbose)\b|^(debug|verbose)\b`),
		where(0.2, `(?i)\bunreachable\b|(never|not|can.t) happen|NotImplemented|AssertionError|deprecat|__(doc|all|version|slots)__|^__[a-z]+__(: \w+)? = `),
		where(0.5, `(?i)^(} else )?if .*\berr != nil|cache|memo|capacity|reserve|(chunk|buf|buffer|batch|pool)_?size|\.grow\(`),
	}
	// These match the name of its function.
	purposes = []circumstance{
		where(0.3, `(?i)(^|[.:#])(__(repr|str|del|dir|sizeof)__|fmt|inspect|to_s|(go|to)?string)$|debug|deprecat|(^|[._])(log|warn|trace|repr)(?-i:[A-Z_]|$)`),
		where(0.7, `\.(__(eq|ne|hash)__|equals|hashCode)$`),
	}
	// These match its path.
	places = []circumstance{where(0.4, `(?i)(^|/)_?(examples?|bench\w*|scripts?|tools|docs?|demo|compat\w*|vendor|debug)[/.]`)}
	// stakes matches its function or statement where a bug costs money, data or security.
	stakes = where(1.15, `(?i)auth[^o]|authoriz|verif|(^|[^n])valid|expir|max_?age|secret|passw|permission|escap|saniti|price|amount|limit|timeout|(\b|un)lock|close|commit|rollback|delete\S`)
)

func scale(text string, circumstances ...circumstance) float64 {
	factor := 1.0
	for _, c := range circumstances {
		if c.pattern.MatchString(text) {
			factor *= c.factor
		}
	}
	return factor
}

// scaleAround applies each of the surroundings that a line matches, or one of the lines that open the blocks around it.
func (f *gapFinder) scaleAround(line int) float64 {
	var found uint
	for depth := 0; line > 0 && depth < maxNesting; depth, line = depth+1, f.parent[line] {
		marks, known := f.marks[line]
		for i := 0; !known && i < len(surroundings); i++ {
			if surroundings[i].pattern.MatchString(f.code(line)) {
				marks |= 1 << i
			}
		}
		f.marks[line], found = marks, found|marks
	}
	factor := 1.0
	for i, c := range surroundings {
		if found&(1<<i) != 0 {
			factor *= c.factor
		}
	}
	return factor
}

var saysBorrowed = regexp.MustCompile(`(?i)\b(copied|taken|borrowed|vendored|backport(ed)?|adapted) from\b|^\W*(from|source):? https?:|\brecipes?/`)

// scaleBorrowed lowers a file whose first lines say that it comes from elsewhere. The project mostly needs only a part of it.
func (f *gapFinder) scaleBorrowed() float64 {
	for line := 1; line <= 5; line++ {
		if saysBorrowed.MatchString(f.code(line)) {
			return 0.5
		}
	}
	return 1
}
