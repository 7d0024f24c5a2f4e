package testkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/docker/docker/client"
)

// These do not start with MUTBOX_, which is where mutbox looks for its own flags.
const (
	pythonVariable   = "TESTKIT_PYTHON"
	chromiumVariable = "TESTKIT_CHROMIUM"
	postgresVariable = "TESTKIT_POSTGRES"
)

const pingTimeout = 30 * time.Second

// Each probe runs once in a test binary. Its error says what is missing and how to get it.
var (
	FindDocker      = sync.OnceValues(findDocker)
	FindPython      = sync.OnceValues(findPython)
	FindPython312   = sync.OnceValues(findPython312)
	FindChromium    = sync.OnceValues(findChromium)
	FindNodeModules = sync.OnceValues(findNodeModules)
	FindDjango      = sync.OnceValues(findDjango)
	FindPostgres    = sync.OnceValues(findPostgres)
)

// Root returns the top folder of the checkout, wherever the test has moved to since it started.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// findDocker never tries the default socket: tests start and remove containers only where they are told to.
func findDocker() (string, error) {
	host := os.Getenv(client.EnvOverrideHost)
	if host == "" {
		return "", errors.New("no Docker engine: set DOCKER_HOST to one that tests may use")
	}
	engine, err := client.NewClientWithOpts(client.FromEnv)
	if err != nil {
		return "", fmt.Errorf("DOCKER_HOST is not usable: %w", err)
	}
	defer engine.Close()
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	if _, err := engine.Ping(ctx); err != nil {
		return "", fmt.Errorf("the Docker engine at %s does not answer: %w", host, err)
	}
	return host, nil
}

func findPython() (string, error) {
	python, err := filepath.Abs(cmp.Or(os.Getenv(pythonVariable), filepath.Join(Root(), ".tools", "venv", "bin", "python")))
	if err == nil {
		err = exec.Command(python, "-c", "import pytest, pytest_cov, xdist, pytest_asyncio, hypothesis").Run()
	}
	if err != nil {
		return "", fmt.Errorf("no pytest with its plugins in %s (%w): run scripts/task setup, or set %s", python, err, pythonVariable)
	}
	return python, nil
}

func findPython312() (string, error) {
	python, err := FindPython()
	if err != nil {
		return "", err
	}
	if exec.Command(python, "-c", "import sys; sys.exit(sys.version_info < (3, 12))").Run() != nil {
		return "", fmt.Errorf("%s is older than 3.12: install Python 3.12, remove .tools/venv and run scripts/task setup", python)
	}
	return python, nil
}

func findDjango() (string, error) {
	python, err := FindPython()
	if err != nil {
		return "", err
	}
	if err := exec.Command(python, "-c", "import django, psycopg, pytest_django").Run(); err != nil {
		return "", fmt.Errorf("no Django, psycopg or pytest-django in %s (%w): run scripts/task setup", python, err)
	}
	return python, nil
}

// findPostgres returns the folder of the server's programs, which Debian keeps off PATH.
func findPostgres() (string, error) {
	pattern := filepath.Join(cmp.Or(os.Getenv(postgresVariable), "/usr/lib/postgresql/*/bin"), "initdb")
	found, _ := filepath.Glob(pattern)
	if len(found) == 0 {
		return "", fmt.Errorf("no %s: install Postgres, or set %s to the folder of its programs", pattern, postgresVariable)
	}
	return filepath.Dir(found[len(found)-1]), nil
}

func findChromium() (string, error) {
	names := []string{"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}
	if chosen := os.Getenv(chromiumVariable); chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no browser at %s: install Chromium, or set %s", names[0], chromiumVariable)
}

func onPath(program string) func() (string, error) {
	return func() (string, error) { return exec.LookPath(program) }
}

func findNodeModules() (string, error) {
	if _, err := exec.LookPath("node"); err != nil {
		return "", errors.New("no node on PATH: install Node.js and run scripts/task setup")
	}
	folder := filepath.Join(Root(), "node_modules")
	if _, err := os.Stat(folder); err != nil {
		return "", fmt.Errorf("no npm packages (%w): run scripts/task setup", err)
	}
	return folder, nil
}
