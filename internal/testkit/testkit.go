// Package testkit gives tests the real tools that they need: a Docker engine, Python, Postgres, a browser and npm packages.
//
// A test whose tool is missing skips and says why. With CI=true it fails, so that CI cannot pass by skipping.
package testkit

import (
	"fmt"
	"os"
	"testing"
)

// Docker returns the address of the engine that DOCKER_HOST names.
func Docker(t testing.TB) string { t.Helper(); return need(t, FindDocker) }

// Python returns an interpreter with pytest and the plugins that the samples use: 3.12 where the machine has it.
func Python(t testing.TB) string { t.Helper(); return need(t, FindPython) }

// Python312 is Python for tests that need version 3.12 or later.
func Python312(t testing.TB) string { t.Helper(); return need(t, FindPython312) }

// Django is Python for tests that need Django, its pytest plugin and a Postgres driver.
func Django(t testing.TB) string { t.Helper(); return need(t, FindDjango) }

// Chromium returns the path of a Chromium or Chrome browser.
func Chromium(t testing.TB) string { t.Helper(); return need(t, FindChromium) }

// NodeModules returns the checkout's node_modules folder.
func NodeModules(t testing.TB) string { t.Helper(); return need(t, FindNodeModules) }

var conditions = map[string]func() (string, error){
	"docker":     FindDocker,
	"python":     FindPython,
	"python312":  FindPython312,
	"chromium":   FindChromium,
	"node":       FindNodeModules,
	"ruby":       onPath("rspec"),
	"cargo":      onPath("cargo"),
	"namespaces": findNamespaces,
	"landlock":   findLandlock,
}

// Condition answers the testscript conditions [docker], [python], [python312], [chromium], [node], [ruby], [cargo], [namespaces]
// and [landlock]. In CI a missing tool is an error, which fails the script. [default-engine] names no tool, and may be false.
func Condition(name string) (bool, error) {
	if name == "default-engine" {
		return hasDefaultEngine(), nil
	}
	find, known := conditions[name]
	if !known {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	_, err := find()
	if err != nil && inCI() {
		return false, err
	}
	return err == nil, nil
}

func need(t testing.TB, find func() (string, error)) string {
	t.Helper()
	found, err := find()
	switch {
	case err == nil:
	case inCI():
		t.Fatalf("CI must not skip this test: %v", err)
	default:
		t.Skipf("skipped: %v", err)
	}
	return found
}

func inCI() bool { return os.Getenv("CI") == "true" }
