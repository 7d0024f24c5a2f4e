package npm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mutbox/internal/paths"

	"github.com/kballard/go-shellquote"
	"mvdan.cc/sh/v3/syntax"
)

// A Word has the text that the shell will expand, and its value if nothing in it does.
type Word struct{ Text, Value string }

// Quoted returns words that stand for themselves.
func Quoted(values ...string) []Word {
	words := make([]Word, len(values))
	for i, value := range values {
		words[i] = Word{shellquote.Join(value), value}
	}
	return words
}

// A Step is one command of a script.
type Step struct {
	*Package
	// Script is the name of the script, if any, and Variables its NAME=VALUE words.
	Script    string
	Variables []string
	// Words is empty for shell code that is more than a command, which is in Code.
	Words []Word
	Code  string
	// OnFailure is a command that reports the step's failure. No later step runs then.
	OnFailure []string

	// head is the program that starts a pipeline or a redirected command in Code.
	head string
	// role is what the script, or one that calls it, is for.
	role role
	// downloads says that npx would have fetched its program.
	downloads bool
}

// shellWords change the state of the shell, so that a later command depends on them.
var shellWords = []string{"cd", "export", "set", "unset", "source", ".", "pushd", "umask", "ulimit", "exit"}

// parse splits a script at each &&, as far as no part can change the shell for the next. The rest is one step.
func parse(in Step, text string) []Step {
	whole := in
	whole.Code = text
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) != 1 || strings.Contains(text, "<<") {
		return []Step{whole}
	}
	source := func(node syntax.Node) string { return text[node.Pos().Offset():node.End().Offset()] }
	var steps []Step
	for stack := slices.Clone(file.Stmts); len(stack) > 0; {
		statement := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if both, ok := statement.Cmd.(*syntax.BinaryCmd); ok && both.Op == syntax.AndStmt && !statement.Background {
			stack = append(stack, both.Y, both.X)
			continue
		}
		call := firstCall(statement)
		if call == nil {
			if len(steps) > 0 {
				whole.Code = text[statement.Pos().Offset():]
			}
			return append(steps, whole)
		}
		step := in
		if call != statement.Cmd || slices.ContainsFunc(statement.Redirs, keepsData) {
			step.Code, step.head = source(statement), call.Args[0].Lit()
			steps = append(steps, step)
			continue
		}
		step.Variables = slices.Clone(in.Variables)
		for _, assignment := range call.Assigns {
			step.Variables = append(step.Variables, source(assignment))
		}
		for _, arg := range call.Args {
			word := Word{Text: source(arg)}
			if values, err := shellquote.Split(word.Text); err == nil && len(values) == 1 {
				word.Value = values[0]
			}
			step.Words = append(step.Words, word)
		}
		steps = append(steps, step)
	}
	return steps
}

// firstCall returns a simple command, or the first of a pipeline. It is nil for all that a later command may depend on.
func firstCall(statement *syntax.Stmt) *syntax.CallExpr {
	if statement.Negated || statement.Background {
		return nil
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe {
			return firstCall(command.X)
		}
	case *syntax.CallExpr:
		if len(command.Args) > 0 && !slices.Contains(shellWords, command.Args[0].Lit()) {
			return command
		}
	}
	return nil
}

// keepsData is false for a redirection that only hides or merges output.
func keepsData(redirect *syntax.Redirect) bool {
	return redirect.Op != syntax.DplOut && redirect.Word.Lit() != "/dev/null"
}

// String returns the command as it was written.
func (s Step) String() string {
	words := []string{s.Code}
	for _, word := range s.Words {
		words = append(words, word.Text)
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// program is the name of what it starts, or "".
func (s Step) program() string {
	if len(s.Words) == 0 {
		return s.head[strings.LastIndexByte(s.head, '/')+1:]
	}
	return path.Base(s.Words[0].Value)
}

// Has reports whether any of these is among its words.
func (s Step) Has(values ...string) bool {
	return slices.ContainsFunc(s.Words, func(word Word) bool { return slices.Contains(values, word.Value) })
}

// Without drops options: switches, with any true or false after them, and those that take a value.
func (s Step) Without(switches, values []string) Step {
	var kept []Word
	for i := 0; i < len(s.Words); i++ {
		name, _, joined := strings.Cut(s.Words[i].Value, "=")
		switch {
		case slices.Contains(values, name) && !joined:
			i++
		case !slices.Contains(values, name) && !slices.Contains(switches, name):
			kept = append(kept, s.Words[i])
		case !joined && i+1 < len(s.Words) && (s.Words[i+1].Value == "true" || s.Words[i+1].Value == "false"):
			i++
		}
	}
	s.Words = kept
	return s
}

// Shell returns a command that runs the steps from the project's root, each as npm would. It stops at a failure unless
// it is to keep going. With no steps it is nil.
func Shell(steps []Step, keepGoing bool) []string {
	if len(steps) == 0 {
		return nil
	}
	script := "export MUTBOX_SHELL=$$; top=$PWD; status=0\n"
	for _, step := range steps {
		onFailure := "exit"
		if step.OnFailure != nil {
			onFailure = "{ status=$?; " + shellquote.Join(step.OnFailure...) + "; exit $status; }"
		} else if keepGoing {
			onFailure = "status=$?"
		}
		script += fmt.Sprintf("(%s\n) || %s\n", step.shell(), onFailure)
	}
	return []string{"sh", "-c", script + "exit $status"}
}

func (s Step) shell() string {
	var searchPath string
	for dir := range paths.Upwards(s.Dir) {
		searchPath += `"$top"/` + shellquote.Join(path.Join(dir, "node_modules/.bin")) + ":"
	}
	name, _ := s.Name.(string)
	version, _ := s.Version.(string)
	exports := []string{
		"PATH=" + searchPath + `"$PATH"`, `INIT_CWD="$top"`,
		shellquote.Join("npm_lifecycle_event="+s.Script, "npm_package_name="+name, "npm_package_version="+version),
	}
	start := fmt.Sprintf("cd %s && export %s && ", shellquote.Join("./"+s.Dir), strings.Join(exports, " "))
	if s.Code != "" {
		return start + strings.Join(s.Variables, " ") + " exec " + shellquote.Join("sh", "-c", s.Code)
	}
	return start + strings.Join(s.Variables, " ") + " exec " + s.String()
}
