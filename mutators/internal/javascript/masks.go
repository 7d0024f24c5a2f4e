package javascript

import (
	"bytes"
	"regexp"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// operatorWord follows a name in an expression, where another name would follow a modifier.
const operatorWord = `[ \t]+(?:as|extends|in|instanceof|is|of|satisfies)\b`

var scriptMasks = []syntax.Mask{
	// A name such as `in_stock` at the start of a line is taken for the operator `in`.
	syntax.Rename(`(?m)\b(in|instanceof)[\d_$[:^ascii:]]|^[ \t]*(in|instanceof)(?:\??\(|[ \t]*\??[:=])`),
	syntax.Replace(`\b((?:await[ \t]+)?using)[ \t]+[\w$]+[ \t]*(?:[=:]|of\b)`, "const"),
	syntax.Replace(`\baccessor`+operatorWord+`|\b(accessor)[ \t]+[\w$#\["']`, ""),
	syntax.Replace(`\b(?:from|import)\s*(?:"[^"\n]*"|'[^'\n]*')[ \t]*((?:with|assert)\s*\{[^{}]*\})`, ""),
	syntax.Replace(`\bimport(?:\s+(defer)\s*\*|\s+(source)\s+[\w$]+\s+from\b|(\.defer|\.source)\()`, ""),
	syntax.Replace(`\b(export)\s+[\w$]+\s+from\s*["']`, "import"),
	// A tagged template may hold escapes that a string may not, and the grammar knows none in a template type.
	syntax.Replace("(\\\\[\\\\`$\\w])", "__"),
	separateMembers,
}

var typeMasks = []syntax.Mask{
	syntax.Replace(`\b(in[ \t]+out|out)[ \t]+[A-Z]|[<,]\s*(in)[ \t]+[A-Z]`, ""),
	syntax.Replace(`\b(?:public|private|protected|static|readonly)[ \t]+(declare)[ \t]+[\w$]|\b(static)\s+(?:readonly\s+)?\[\w+\s*:`, ""),
	syntax.Replace(`\babstract[ \t]+(override)[ \t]+[\w$]`, ""),
	// These words are keywords only before a name or a type.
	syntax.Rename(`\bunique\s+symbol\b|\b(unique|using)\b|\b(abstract|accessor)(?:\s*[^\s\w$#\["'*]|\[|` + operatorWord + `)|` +
		`\b(keyof|infer|readonly)\s*[.,;)=]|[{,]\s*(type)\s*[,}]`),
	syntax.Rename(`\((any|string|number|boolean|object|symbol|unknown|never|void)\)\s*=>`),
	// The type `import("a").B` takes no type arguments or brackets, as a name does.
	syntax.Replace(`\btypeof\s+(import\([^()]*\))|\bimport\([^()]*\)\.(?:then|catch|finally)\b|\b(import\([^()]*\))\.`, "_"),
	blankTagArguments,
}

const inParentheses = `(?:[^()]|\([^()]*\))*`

// flowMasks bring the types of Flow closer to TypeScript's.
var flowMasks = []syntax.Mask{
	syntax.Replace(`\{(\|)|(\|)\}|(\.\.\.)\s*\|?\}|(\.\.\.,)|\b(opaque)\s+type\s|(%checks)\b|\b(interface)\s*\{`, ""),
	syntax.Replace(`[:<,]\s*\?\((`+inParentheses+`)\)\s*=>`, ""),
	// Types may be marked as nullable, and properties and type parameters with their variance.
	syntax.Replace(`(?:[:<(|&=,]|=>|\bas)\s*(\?)[\w$({\[]`, ""),
	syntax.Replace(`(?m)(?:^|[{,;]|\bstatic)[ \t]*([+-])(?:[\w$]+\??:|\[[^\[\]]*\]:)|(?:\w<|,\s*)([+-])[A-Z]\w*(?:>|\s=\s)|\w<([+-])[A-Z]\w*,`, ""),
	// An object type may take in another.
	syntax.Replace(`(?m)(?:^|[{(,])[ \t]*(\.\.\.)(?:\$\w+|(?:React\.)?[A-Z]+[a-z]\w*)(?:<|,|\s*\})`, "_:"),
	// A bound follows a colon, where TypeScript has only a default.
	syntax.Replace(`<\s*[A-Z]\w*(:)`, "="),
	syntax.Replace(`(?m)^(?:export\s+)?(?:default\s+)?(component)\s+[A-Z]`, "function"),
	// Components have a type of their own, and a function type needs neither parentheses nor names.
	syntax.Replace(`(?:[:=]|\bas)\s*(component(?:<[^()]*>)?\(`+inParentheses+`\))`, "_"),
	syntax.Replace(`(?:[\w?]:|\()\s*(?:[A-Z]\w*|any|mixed|void|string|number|boolean)\s*(=>)\s*[^\s{]`, "|"),
	syntax.Replace(`\w(<>)`, ""),
}

// markupMasks hide each `&`, which markup takes only as the start of an entity. In code, `|` can stand wherever `&` can.
var markupMasks = []syntax.Mask{syntax.Replace(`(&)`, "|")}

// isNeedless finds the operators that markupMasks hid, and the semicolons of separateMembers that part no members.
func isNeedless(token *node, original string) bool {
	return strings.HasPrefix(original, "&") || token.Is(";") && !token.Parent.Is("object_type", "interface_body", "class_body")
}

var (
	joinsAbove  = regexp.MustCompile(`^(?:<(?:[^ ]|$)|\*(?:[\w$#]+|\[[\w$.]+\])[(<].*\{$)`)
	lastComment = regexp.MustCompile(`(?:^|\s)(?://.*|/\*.*)$|^\*(?:[ /].*)?$`)
	endsType    = regexp.MustCompile("(?:[\\w$\\])}\"'`]|(?:^|[^=])>)$")
	wantsMore   = regexp.MustCompile(`\b(?:return|yield|await|default|else|extends|new|as)$`)
)

// separateMembers puts a semicolon before a line such as `<T>(a: T): T` or `*items() {`, which would join the line above.
func separateMembers(text []byte) {
	var above []byte
	for line := range bytes.Lines(text) {
		code := bytes.TrimSpace(line)
		indent := len(line) - len(bytes.TrimLeft(line, " \t"))
		if indent > 0 && joinsAbove.Match(code) && endsType.Match(above) && !wantsMore.Match(above) {
			line[indent-1] = ';'
		}
		if code = bytes.TrimSpace(lastComment.ReplaceAll(code, nil)); len(code) > 0 {
			above = code
		}
	}
}

// maxTagArguments bounds the search for the type arguments of one tag.
const maxTagArguments = 4096

var tagEnd = regexp.MustCompile(`[\w$)\]]`)

// blankTagArguments hides the type arguments of a tagged template, as in styled.div<Props>`...`.
func blankTagArguments(text []byte) {
	for end := 2; end < len(text); end++ {
		if text[end] != '`' || text[end-1] != '>' || text[end-2] == '=' {
			continue
		}
		start := typeArgumentsStart(text[:end])
		if start < 1 || !tagEnd.Match(text[start-1:start]) || text[start+1] == '/' {
			continue
		}
		// In markup, a<code>`b`</code> looks the same.
		if closer := "</" + string(text[start+1:end]); !bytes.Contains(text[end:min(end+maxTagArguments, len(text))], []byte(closer)) {
			syntax.Blank(text[start:end])
		}
	}
}

// typeArgumentsStart returns the offset of the `<` that pairs up with the last byte of a text, or -1.
func typeArgumentsStart(text []byte) int {
	var wanted []byte
	for at := len(text) - 1; at > max(0, len(text)-maxTagArguments) && text[at] != '`'; at-- {
		if kind := strings.IndexByte(">)]}", text[at]); kind >= 0 && string(text[at-1:at+1]) != "=>" {
			wanted = append(wanted, "<([{"[kind])
		} else if strings.IndexByte("<([{", text[at]) >= 0 {
			if !bytes.HasSuffix(wanted, text[at:at+1]) || string(text[at-1:at+1]) == "${" {
				return -1
			}
			if wanted = wanted[:len(wanted)-1]; len(wanted) == 0 {
				return at
			}
		}
	}
	return -1
}

// comparesWithTemplate finds a tag with type arguments that the grammar took for (styled.div < Props) > `...`.
func comparesWithTemplate(tree *syntax.Tree) bool {
	return strings.Contains(tree.Text, ">`") &&
		tree.Root.Any(func(n *node) bool { return n.Is(">", ">>", ">>>") && strings.HasPrefix(tree.Text[n.End:], "`") })
}
