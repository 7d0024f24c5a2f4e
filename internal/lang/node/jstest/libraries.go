package jstest

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// packageImport matches the import of a package by its name, and not of a path or of "node:fs".
var packageImport = regexp.MustCompile(`\b(?:require|import|from)\s*\(?\s*["']([\w@][\w@.-]*)[/"']`)

// nodeModules are the usual ones of Node's own modules. The server puts their state back after each run.
var nodeModules = strings.Fields(`assert buffer child_process crypto dns events fs http https module net os path process
	querystring readline stream string_decoder timers tls tty url util zlib`)

// importsLibraries reports whether any production code in dir imports a package, and may be loaded.
func importsLibraries(tree *project.Tree, dir string, unloaded map[string]bool) bool {
	isLibrary := func(match []string) bool { return !slices.Contains(nodeModules, match[1]) }
	return slices.ContainsFunc(tree.Code, func(name string) bool {
		return paths.Within(name, dir) && !unloaded[name] && slices.ContainsFunc(packageImport.FindAllStringSubmatch(tree.Text(name), -1), isLibrary)
	})
}

// failsWithNewLibraries repeats a kill with the libraries loaded anew. A mutant that only does without a reset fails on
// what an earlier run left in a library. The control cannot show that, because it does the reset.
func (r *Runner) failsWithNewLibraries(ctx context.Context, box lang.Box, plan model.Plan, asked request, files map[string][]byte) (bool, error) {
	asked.Deep, asked.Again = true, 0
	outcome, err := r.serve(ctx, box, plan, asked, files)
	return outcome.Kind == model.Failed && !outcome.LoadFailed, err
}
