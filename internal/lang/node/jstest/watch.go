package jstest

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/mutators"
	"mutbox/sandbox"
)

//go:embed watch.js.tmpl
var watchText string

var fillIn = lang.Templates(watchText)

// Watch is a lang.Watcher. It leaves the body in its function, so that this, super, await and yield mean what they did.
// A result is noted by an assignment, which keeps its type.
func Watch(source *mutators.Source, offset int, paths sandbox.Paths, log string) []byte {
	name, anatomy, found := source.AnatomyAt(offset)
	if !found {
		return nil
	}
	wraps := wrapsOf(anatomy, "enter", name, map[string]any{"Observer": observerIn(paths), "Log": quoted(log)})
	for _, closure := range anatomy.Closures {
		wraps = append(wraps, wrapsOf(closure, "enterClosure", cmp.Or(closure.Name, "closure"), map[string]any{})...)
	}
	for _, call := range anatomy.Calls {
		if call.IsPath {
			pass := fillIn("pass", map[string]string{
				"Callee": source.Text[call.Callee.Start:call.Callee.End], "Receiver": call.Receiver, "Method": quoted(call.Method),
			})
			wraps = append(wraps, wrap{call.Arguments.Start + 1, call.Arguments.End - 1, pass, ")"})
		} else {
			wraps = append(wraps, wrap{call.Callee.Start, call.Callee.End, " mutboxCall.through(", ")"})
		}
	}
	return applyWraps(source, wraps)
}

// A wrap puts text around a part of a file.
type wrap struct {
	start, end    int
	before, after string
}

// wrapsOf returns what tells the observer how a call of a function starts and ends.
func wrapsOf(anatomy mutators.Anatomy, template, name string, values map[string]any) []wrap {
	values["Name"], values["Parameters"], values["Outer"] = quoted(name[strings.LastIndexByte(name, '.')+1:]), anatomy.Parameters, anatomy.Outer
	body, enter, leave := anatomy.Body, fillIn(template, values), fillIn("leave", nil)
	wraps := []wrap{{body.Start + 1, body.End - 1, enter, leave}}
	if anatomy.IsExpression {
		wraps[0] = wrap{body.Start, body.End, "{ " + enter + " return ", leave + " }"}
		anatomy.Returned = append(anatomy.Returned, body)
	}
	for _, span := range anatomy.Returned {
		wraps = append(wraps, wrap{span.Start, span.End, " (mutboxCall.result = (", "))"})
	}
	for _, span := range anatomy.Yielded {
		wraps = append(wraps, wrap{span.Start, span.End, " (mutboxCall.item = (", "))"})
	}
	return wraps
}

// applyWraps nests those that start or end together. Of two around the same text, the first is the outer one.
func applyWraps(source *mutators.Source, wraps []wrap) []byte {
	slices.SortStableFunc(wraps, func(a, b wrap) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var openings, closings []mutators.Mutant
	for _, w := range wraps {
		if w.start == w.end {
			w.before, w.after = w.before+w.after, ""
		}
		openings = append(openings, mutators.Mutant{Start: w.start, End: w.start, Replacement: w.before})
		closings = append(closings, mutators.Mutant{Start: w.end, End: w.end, Replacement: w.after})
	}
	slices.Reverse(closings)
	return source.Apply(slices.Concat(noCheckEdits(source), closings, openings)...)
}

// WatchLoad is a lang.LoadWatcher. The name may be out of scope at the file's end, so a reader is made beside its statement.
func WatchLoad(source *mutators.Source, setting mutators.Setting, paths sandbox.Paths, log string) []byte {
	values := map[string]any{"Observer": observerIn(paths), "Log": quoted(log), "Name": quoted(setting.Name), "Read": setting.Read, "InClass": setting.InClass}
	wraps := []wrap{{setting.Scope, len(source.Text), fillIn("keepReader", values), fillIn("loaded", values)}}
	if value := setting.Value; value.Start < value.End {
		if setting.Read == "" {
			wraps = append(wraps, wrap{value.Start, value.End, " " + fillIn("keepValue", values), "))"})
		}
		wraps = append(wraps, wrap{value.Start, value.End, fillIn("patterns", values), "))"})
	}
	return applyWraps(source, wraps)
}

func observerIn(paths sandbox.Paths) string {
	return quoted(path.Join(paths.Tools, "reporters/observer.cjs"))
}

func noCheckEdits(source *mutators.Source) []mutators.Mutant {
	if source.Language == mutators.TypeScript && strings.Contains(path.Ext(source.Path), "ts") && !strings.HasPrefix(source.Text, "#!") {
		return []mutators.Mutant{{Replacement: "// @ts-nocheck\n"}}
	}
	return nil
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // any text can be encoded
	return string(encoded)
}
