package jstest

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// Jest and mocha run the tests in a process that outlives them, where what an earlier run has left may stand in for a
// statement that a mutant removes. So a survivor needs runs from cold, unless the project is contained: its files can
// reach nothing but what the server loads anew or puts back.

var (
	// anyImport matches an import, and has its specifier.
	anyImport = regexp.MustCompile(`(?:\b(?:require(?:Actual)?|import)\s*\(\s*|\b(?:import|from)\s*)["']([^"'\s]+)["']`)
	// opaque matches the means to load code that anyImport cannot see, and names of the process and of addons.
	opaque = regexp.MustCompile(`(?m)\b(require|import)\s*\(\s*([^"'\s]|["'][^"'\n]*["']\s*[^)\s])|=\s*require\s*([;,]|$)|\b(createRequire|eval)\b|\bFunction\(|` +
		`\bprocess\s*([^\w\s]|$|\s(as|satisfies)\b)|\.node["']|\.unref\b|\brequire\.(extensions|cache)\b|\bmodule\.(constructor|require)\b`)
	// heldObject matches a name whose value is passed on or has a member used, and which is no member itself.
	heldObject = regexp.MustCompile(`(?:^|[^.\w$]|\b(?:global|globalThis)\.)([A-Za-z_$][\w$]*)[.,;)\[]`)
	// harmlessUse matches the uses of the process that leave nothing, or only what the server puts back.
	harmlessUse = regexp.MustCompile(`\bprocess\.(env\b|(cwd|nextTick|hrtime|cpuUsage)\()|\btypeof process\b`)
	// registeredSymbol matches the usual key under which code hides state on one of Node's modules.
	registeredSymbol = regexp.MustCompile(`\bSymbol\.for\b`)
	// symbolOnBuiltIn matches a computed member of one of the classes that Node.js lends to each of jest's contexts.
	symbolOnBuiltIn = regexp.MustCompile(`\b(URL\w*|Buffer|Event\w*|Abort\w+|Text\w+|Headers|Request|Response|Blob|\w*Stream)(\.prototype)?\s*(\[|,)\s*[\w.]*(Symbol|custom)\b`)
	// mochaItself matches an import of all of mocha, which stays loaded. Its functions for tests hold no state.
	mochaItself = regexp.MustCompile(`\bMocha\b|[^}=\s]\s*(from\s*|=?\s*require\(\s*)["']mocha\b`)
	// extension matches the calls that add to a framework's assertions, which stay so in a start that is reused.
	extension = regexp.MustCompile(`\b(extend|addEqualityTesters|addSnapshotSerializer|setState|chai)\b\s*[(.,}]`)
	// viteSettings matches the files that only Vite's own process loads.
	viteSettings = regexp.MustCompile(`(^|/)vite(st)?\.(config|workspace)\.\w+$`)
	// settingsFile matches the files that can make a framework load another.
	settingsFile = regexp.MustCompile(`(^|/)(package\.json|mocha\.opts|\.mocharc\.\w+|(jest|vite|vitest)\.config\.\w+)$`)
	// mayBeLoaded matches the files, besides the production code, that a framework may load without an import.
	mayBeLoaded = regexp.MustCompile(`(?i)test|spec|mock|fixture|setup|support|helper|environment`)
)

// The first of Node's modules only compute. The second also start work that may end after a run, if production code forgets to wait.
var (
	pureModules  = strings.Fields("assert buffer events path querystring stream string_decoder url util")
	testsModules = strings.Fields("crypto fs os test timers zlib")
)

// statefulModules has the rest of Node's modules.
var statefulModules = strings.Fields(`async_hooks child_process cluster console constants dgram diagnostics_channel dns domain http http2 https
	inspector module net perf_hooks process punycode readline repl sea sqlite sys tls trace_events tty v8 vm wasi worker_threads`)

// A containment says whether a project's files are contained, as long as the packages that its tests import load anew.
type containment struct {
	holds bool
	// extends says that a file may add to the framework's assertions, and worksInBackground that one may start work which
	// the server cannot see to be unfinished.
	extends, worksInBackground bool
	// packages are those that the files import, and objects the names in them that may be a library's globals.
	packages, objects map[string]bool
}

// A residue is what mocha's server never loads anew: some packages, and the globals that they have set.
type residue struct {
	Packages, Globals []string
	// IsUnsure says that a run has changed what cannot be put back, or has ended in a way that only a cold run can judge.
	IsUnsure bool
}

// findContainment reads the production code that is not known to stay unloaded, the tests, the files that the settings
// name, and all that those import.
func findContainment(tree *project.Tree, unloaded map[string]bool) containment {
	byStem, packages, objects := map[string][]string{}, map[string]bool{}, map[string]bool{}
	var open []string
	settings := settingsOf(tree)
	for _, name := range tree.SourceFiles {
		if kind, _ := mutators.LanguageOf(name); kind != mutators.JavaScript && kind != mutators.TypeScript || viteSettings.MatchString(name) {
			continue
		}
		if _, isCode := slices.BinarySearch(tree.Code, name); !unloaded[name] && (isCode || mayBeLoaded.MatchString(name) || strings.Contains(settings, withoutExtension(name))) {
			open = append(open, name)
		} else {
			byStem[stemOf(name)] = append(byStem[stemOf(name)], name)
		}
	}
	var usesModules, usesSymbols, extends, worksInBackground bool
	for ; len(open) > 0; open = open[1:] {
		_, isCode := slices.BinarySearch(tree.Code, open[0])
		text := harmlessUse.ReplaceAllString(tree.Text(open[0]), "")
		if opaque.MatchString(text) || symbolOnBuiltIn.MatchString(text) || mochaItself.MatchString(text) {
			return containment{}
		}
		usesSymbols, extends = usesSymbols || registeredSymbol.MatchString(text), extends || extension.MatchString(text)
		for _, match := range heldObject.FindAllStringSubmatch(strings.NewReplacer("(", "( ", ",", ", ").Replace(text), -1) {
			objects[match[1]] = true
		}
		for _, match := range anyImport.FindAllStringSubmatch(text, -1) {
			// An alias may stand for any folder, so only the end of a specifier says which file it means.
			stem := stemOf(path.Join(path.Dir(open[0]), match[1]))
			open = append(open, byStem[stem]...)
			delete(byStem, stem)
			switch name := packageOf(match[1]); {
			case strings.HasPrefix(name, "."):
			case slices.Contains(pureModules, name) || !isCode && slices.Contains(testsModules, name):
				usesModules, worksInBackground = true, worksInBackground || name == "crypto" || name == "zlib"
			case isCode || slices.Contains(statefulModules, name) || strings.HasPrefix(match[1], "node:"):
				return containment{}
			default:
				packages[name] = true
			}
		}
	}
	return containment{!usesModules || !usesSymbols, extends, worksInBackground, packages, objects}
}

func settingsOf(tree *project.Tree) string {
	var text strings.Builder
	for _, name := range project.Filter(tree.Files, settingsFile.MatchString) {
		text.WriteString(tree.Text(name))
	}
	return text.String()
}

// packageOf returns the name of the package or of Node's module in a specifier. That of a path starts with a dot.
func packageOf(specifier string) string {
	parts := strings.Split(strings.TrimPrefix(specifier, "node:"), "/")
	if strings.HasPrefix(specifier, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// stemOf returns what all the paths by which a file can be imported have in common.
func stemOf(name string) string {
	if name = withoutExtension(name); path.Base(name) == "index" {
		name = path.Dir(name)
	}
	return path.Base(name)
}

func withoutExtension(name string) string {
	if kind, _ := mutators.LanguageOf(name); kind == mutators.JavaScript || kind == mutators.TypeScript {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// holdsBeside reports whether the project is contained although some libraries stay loaded. It must not hand them anything.
func (c containment) holdsBeside(staying residue) bool {
	return c.holds && !staying.IsUnsure && !slices.ContainsFunc(staying.Packages, func(name string) bool { return name != "mocha" && c.packages[name] }) &&
		!slices.ContainsFunc(staying.Globals, func(name string) bool { return c.objects[name] })
}

// importsOnly reports whether the files import no package but these.
func (c containment) importsOnly(packages ...string) bool {
	for name := range c.packages {
		if !slices.Contains(packages, name) {
			return false
		}
	}
	return true
}

// needsNoControl reports whether a failure in a contained project under mocha can only be its mutant's doing. Other
// libraries may patch what the server does not put back, as sinon does the process's clock when a test fails midway.
func (c containment) needsNoControl() bool {
	return !c.worksInBackground && c.importsOnly("mocha", "chai", "should", "expect.js")
}

// allowsReuse reports whether a contained project also is so in a start that is reused. There vitest keeps all packages loaded.
func (c containment) allowsReuse(framework string) bool {
	return !c.extends && (framework != "vitest" || c.importsOnly(framework))
}

// keepsTypes reports whether a mutant is in a function that declares its result, and so changes no type that another file sees.
func keepsTypes(m *model.Mutant, functions []probedFunction) bool {
	return slices.ContainsFunc(functions, func(f probedFunction) bool {
		return f.Body <= m.Start && m.End <= f.End && declaresResult(m.Source.Text[f.Start:f.Body])
	})
}

// declaresResult reports whether a colon follows the parameters in a function's head.
func declaresResult(head string) bool {
	depth := 0
	for i, char := range head {
		if strings.ContainsRune("([{", char) {
			depth++
		} else if strings.ContainsRune(")]}", char) {
			if depth--; depth == 0 && char == ')' && strings.HasPrefix(strings.TrimSpace(head[i+1:]), ":") {
				return true
			}
		}
	}
	return false
}
