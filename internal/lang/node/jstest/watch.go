package jstest

import (
	_ "embed"
	"encoding/json"
	"path"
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
	fill := func(part string) string {
		return fillIn(part, map[string]any{
			"Observer": observerIn(paths), "Log": quoted(log), "Name": quoted(name[strings.LastIndexByte(name, '.')+1:]),
			"Parameters": anatomy.Parameters, "Outer": anatomy.Outer,
		})
	}
	edits := noCheckEdits(source)
	insert := func(at int, text string) {
		edits = append(edits, mutators.Mutant{Start: at, End: at, Replacement: text})
	}
	body := anatomy.Body
	if anatomy.IsExpression {
		insert(body.Start, "{ "+fill("enter")+" return ")
		anatomy.Returned = append(anatomy.Returned, body)
	} else {
		insert(body.Start+1, fill("enter"))
	}
	for _, span := range anatomy.Returned {
		insert(span.Start, " (mutboxCall.result = (")
		insert(span.End, "))")
	}
	for _, span := range anatomy.Yielded {
		insert(span.Start, " (mutboxCall.item = (")
		insert(span.End, "))")
	}
	for _, call := range anatomy.Calls {
		if call.IsPath {
			insert(call.Arguments.Start+1, fillIn("pass", map[string]string{
				"Callee": source.Text[call.Callee.Start:call.Callee.End], "Receiver": call.Receiver, "Method": quoted(call.Method),
			}))
			insert(call.Arguments.End-1, ")")
		} else {
			insert(call.Callee.Start, " mutboxCall.through(")
			insert(call.Callee.End, ")")
		}
	}
	if anatomy.IsExpression {
		insert(body.End, fill("leave")+" }")
	} else {
		insert(body.End-1, fill("leave"))
	}
	return source.Apply(edits...)
}

// WatchLoad is a lang.LoadWatcher.
func WatchLoad(source *mutators.Source, name string, paths sandbox.Paths, log string) []byte {
	end := len(source.Text)
	loaded := fillIn("loaded", map[string]string{"Observer": observerIn(paths), "Log": quoted(log), "Name": name})
	return source.Apply(append(noCheckEdits(source), mutators.Mutant{Start: end, End: end, Replacement: loaded})...)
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
