package interpreter

import (
	"runtime"
	"testing"
)

func (h *host) pyenv(versions ...string) {
	for _, version := range versions {
		h.install("@/home/.pyenv/versions/"+version, versionOf(version))
	}
	h.write("@/home/.pyenv/shims/python", "#!/bin/sh\n: > @/ran\n")
	h.env("PATH", "@/home/.pyenv/shims:@/path")
}

func TestSourcesOfInterpreter(t *testing.T) {
	const uv, pyenv = "@/home/.local/share/uv/python/cpython-", "@/home/.pyenv/versions/"
	venv := func(h *host, dir string) string {
		h.venv(dir, managed)
		return dir + "/bin/python"
	}
	poetryName := func(h *host) string { return hashedName("my-shop", h.options.Root) }
	// Each case sets up the host and returns the interpreter that should be found.
	cases := []struct {
		name, origin string
		arrange      func(h *host) string
	}{
		{"program", "--python", func(h *host) string {
			venv(h, "@/shop/.venv")
			h.options.Python = h.at("@/e/bin/python")
			return venv(h, "@/e")
		}},
		{"folder", "--python", func(h *host) string { h.options.Python = "e"; return venv(h, "@/shop/e") }},
		{"name", "--python", func(h *host) string { h.options.Python = "python3"; return managed + "/bin/python3.12" }},
		{"version of the venv", "--python", func(h *host) string { h.options.Python = "3.12"; return venv(h, "@/shop/.venv") }},
		{"another version", "--python", func(h *host) string {
			venv(h, "@/shop/.venv")
			h.pyenv("3.11.9", "3.11.10", "3.13.0")
			h.options.Python = "3.11"
			return pyenv + "3.11.10/bin/python3.11"
		}},
		{"before the active one", ".venv", func(h *host) string {
			venv(h, "@/e")
			h.env("VIRTUAL_ENV", "@/e")
			return venv(h, "@/shop/.venv")
		}},
		{"linked", ".venv", func(h *host) string { h.link("@/shop/.venv", "@/e"); return venv(h, "@/e") }},
		{"plain", "venv", func(h *host) string { return venv(h, "@/shop/venv") }},
		{"any name", "the project's environment", func(h *host) string { return venv(h, "@/shop/snake") }},
		{"variable", "the active environment", func(h *host) string { h.env("VIRTUAL_ENV", "@/e"); return venv(h, "@/e") }},
		{"variable", "the active conda environment", func(h *host) string {
			h.condaEnv("@/c")
			h.env("CONDA_PREFIX", "@/c")
			return "@/c/bin/python3.11"
		}},
		{"before conda's base", "uv", func(h *host) string {
			h.condaEnv("@/c")
			h.env("CONDA_PREFIX", "@/c")
			h.env("CONDA_DEFAULT_ENV", "base")
			h.env("UV_PROJECT_ENVIRONMENT", "../e")
			return venv(h, "@/e")
		}},
		{"workspace", "uv", func(h *host) string {
			h.write("@/uv.lock", "")
			h.write("@/pyproject.toml", "[tool.uv.workspace]\nmembers = ['shop']\n")
			return venv(h, "@/.venv")
		}},
		{"last resort", "uv", func(h *host) string {
			h.env("PATH", "")
			h.install(uv+"3.13.1-linux", "3.13")
			return uv + "3.13.1-linux/bin/python3.13"
		}},
		{"default folder", "poetry", func(h *host) string {
			cache := map[string]string{"linux": ".cache", "darwin": "Library/Caches"}[runtime.GOOS]
			return venv(h, "@/home/"+cache+"/pypoetry/virtualenvs/"+poetryName(h)+"-py3.12")
		}},
		{"configured and chosen", "poetry", func(h *host) string {
			h.env("POETRY_CONFIG_DIR", "@/settings")
			h.write("@/settings/config.toml", "[virtualenvs]\npath = '~/envs'\n")
			h.write("@/home/envs/envs.toml", "["+poetryName(h)+"]\nminor = '3.12'\n")
			venv(h, "@/home/envs/"+poetryName(h)+"-py3.13")
			return venv(h, "@/home/envs/"+poetryName(h)+"-py3.12")
		}},
		{"default folder", "pipenv", func(h *host) string {
			h.write("@/shop/Pipfile", "")
			return venv(h, "@/home/.local/share/virtualenvs/"+hashedName("shop", h.at("@/shop/Pipfile")))
		}},
		{"known root", "conda", func(h *host) string {
			h.write("@/shop/environment.yml", "\ufeffname: 'lab' # ours\r\ndependencies:\r\n  - python\r\n")
			h.condaEnv("@/home/miniforge3/envs/lab")
			return "@/home/miniforge3/envs/lab/bin/python3.11"
		}},
		{"registered", "conda", func(h *host) string {
			h.write("@/shop/environment.yaml", "name: lab\n")
			h.write("@/home/.conda/environments.txt", "@/other\n@/far/lab\n")
			h.condaEnv("@/other")
			h.condaEnv("@/far/lab")
			return "@/far/lab/bin/python3.11"
		}},
		{"pyenv", ".python-version", func(h *host) string {
			h.pyenv("3.10.4", "3.11.2")
			h.write("@/shop/.python-version", "# pinned\r\n3.10\r\n")
			return pyenv + "3.10.4/bin/python3.10"
		}},
		{"uv", ".python-version", func(h *host) string {
			h.install(uv+"3.13.1-linux", "3.13")
			h.write("@/shop/.python-version", "3.13\n")
			return uv + "3.13.1-linux/bin/python3.13"
		}},
		{"global", "pyenv", func(h *host) string {
			h.pyenv("3.10.4", "3.11.2")
			h.write("@/home/.pyenv/version", "3.10.4\n")
			return pyenv + "3.10.4/bin/python3.10"
		}},
		{"variable", "pyenv", func(h *host) string {
			h.pyenv("3.10.4", "3.11.2")
			h.write("@/shop/.python-version", "3.10\n")
			h.env("PYENV_VERSION", "3.11.2")
			return pyenv + "3.11.2/bin/python3.11"
		}},
		{"past a shim for the system", "PATH", func(h *host) string { h.pyenv("3.10.4"); return managed + "/bin/python3.12" }},
		{"past Python 2", "PATH", func(h *host) string {
			h.install("@/old", "2.7")
			h.link("@/path/python", "@/old/bin/python")
			return managed + "/bin/python3.12"
		}},
	}
	for _, c := range cases {
		t.Run(c.origin+" "+c.name, func(t *testing.T) {
			h := newHost(t)
			h.link("@/path/python3", managed+"/bin/python3")
			want := c.arrange(h)
			setup := h.detect()
			h.want([]string{setup.Interpreter, setup.Origin}, want+" "+c.origin)
			h.wantNotices(setup)
		})
	}
}

func TestHashedNameIsPoetrys(t *testing.T) {
	if got := hashedName("shop", "/home/ada/shop"); got != "shop-_woB1T2D" {
		t.Errorf("got %s", got)
	}
}

func TestRefusals(t *testing.T) {
	h := newHost(t)
	h.wantRefusal("found no Python")
	h.install("@/old", "3.9")
	h.write("@/wrapper/bin/python", "#!/bin/sh\n")
	for request, words := range map[string]string{
		"3.14": "no such Python", "snake": "no such Python", "@/gone": "does not exist",
		"@/old": "needs 3.10 or newer", "@/wrapper": "not part of a Python installation",
	} {
		h.options.Python = h.at(request)
		h.wantRefusal(words)
	}
	h.options.Python = ""
	h.link("@/path/python3", managed+"/bin/python3")
	h.venv("@/shop/.venv", "@/gone")
	h.wantRefusal("a Python that is gone")
}

func TestNamesFromTheProjectCannotBePaths(t *testing.T) {
	h := newHost(t)
	h.link("@/path/python3", managed+"/bin/python3")
	h.pyenv("3.10.4")
	h.condaEnv("@/home/other")
	h.write("@/shop/.python-version", "../../other\n")
	h.write("@/shop/environment.yml", "name: ../../other\n")
	setup := h.detect()
	h.want(setup.Mounts, managed)
	h.wantNotices(setup, "which is not installed")
}

func TestMissingOrAmbiguousEnvironmentsAreSaid(t *testing.T) {
	h := newHost(t)
	h.link("@/path/python3", managed+"/bin/python3")
	h.write("@/shop/environment.yml", "name: never-made\n")
	h.venv("@/shop/one", managed)
	h.venv("@/shop/two", managed)
	h.wantNotices(h.detect(), `"never-made", which was not found`, "several environments")
}

func TestImageUsesNothingOfTheHost(t *testing.T) {
	h := newHost(t)
	h.venv("@/shop/.venv", managed)
	h.options.Image = "example"
	for request, want := range map[string]string{"": "python3", "3.11": "python3.11", "/opt/py/bin/python": "/opt/py/bin/python"} {
		h.options.Python = request
		setup := h.detect()
		h.want([]string{setup.Interpreter}, want)
		h.want(append(setup.Mounts, setup.Bins...), "")
		h.want(setup.ImportRoots, "src")
	}
}
