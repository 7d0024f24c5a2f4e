package interpreter

import (
	"maps"
	"slices"
	"syscall"
	"testing"

	"mutbox/images"
)

const usual = managed + " @/shop/.venv"

func TestVenvBringsItsBase(t *testing.T) {
	h := newHost(t)
	site := h.venv("@/shop/.venv", managed)
	setup := h.detect()
	h.want(setup.Mounts, usual)
	h.want(append(setup.Bins, setup.Version), "@/shop/.venv/bin 3.12")
	h.write(managed+"/lib/python3.12/__pycache__/argparse.cpython-312.pyc", "")
	if setup.HasBytecode || h.detect().HasBytecode {
		t.Error("found bytecode before pytest was compiled")
	}
	h.write(site+"/_pytest/__pycache__/main.cpython-312.pyc", "")
	if !h.detect().HasBytecode {
		t.Error("missed the bytecode")
	}

	h.write("@/shop/.venv/bin/python", "a copy")
	h.want(h.detect().Mounts, usual)
}

func TestEveryHopIsMountedButNotItsFolder(t *testing.T) {
	h := newHost(t)
	h.link("@/pythons/3.12", "3.12.1")
	h.link("@/home/bin/python", "@/pythons/3.12/bin/python")
	h.venv("@/shop/.venv", "@/home")
	h.want(h.detect().Mounts, "@/home/bin/python @/pythons/3.12 "+usual)
}

func TestSharedPrefixGivesOnlyPython(t *testing.T) {
	for _, prefix := range []string{"@/home", "@/home/.local"} {
		h := newHost(t)
		h.install(prefix, "3.12")
		for _, name := range []string{"bin/other", "share/keyrings/login", "lib/other.so", "lib/libpython3.12.so.1.0"} {
			h.write(prefix+"/"+name, "")
		}
		h.venv("@/shop/.venv", prefix)
		var want string
		for _, name := range []string{"bin/python", "bin/python3", "bin/python3.12", "lib/libpython3.12.so.1.0", "lib/python3.12"} {
			want += prefix + "/" + name + " "
		}
		h.want(h.detect().Mounts, want+"@/shop/.venv")
	}
}

func TestPrefixWithOtherThingsGivesItsParts(t *testing.T) {
	h := newHost(t)
	h.venv("@/other", managed)
	h.write("@/other/private/notes", "")
	h.write(managed+"/envs/private", "")
	h.link("@/shop/.venv", "@/other")
	h.want(h.detect().Mounts, "@/other/bin @/other/lib @/other/pyvenv.cfg "+managed+"/bin "+managed+"/lib")
}

func TestProjectCannotSteerTheToolchain(t *testing.T) {
	refused := map[string]func(h *host){
		"program links to a file": func(h *host) { h.link("@/shop/.venv/bin/python", "@/home/notes/secret") },
		"home is no Python": func(h *host) {
			h.write("@/home/bin/python3.12", "")
			h.write("@/shop/.venv/bin/python", "a copy")
			h.write("@/shop/.venv/pyvenv.cfg", "home = @/home/bin\nversion = 3.12.1")
		},
		"library links out": func(h *host) {
			h.install("@/shop/python3.12", "3.12")
			h.write("@/home/notes/os.py", "")
			h.link("@/shop/python3.12/lib/python3.12", "@/home/notes")
			h.venv("@/shop/.venv", "@/shop/python3.12")
		},
		"environment is the home folder": func(h *host) {
			h.venv("@/home", managed)
			h.link("@/shop/.venv", "@/home")
		},
	}
	for name, tamper := range refused {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.venv("@/shop/.venv", managed)
			h.want(h.detect().Mounts, usual)
			tamper(h)
			h.wantRefusal("cannot be used")
		})
	}
	t.Run("home beside a true link", func(t *testing.T) {
		h := newHost(t)
		h.venv("@/shop/.venv", managed)
		h.write("@/home/notes/python", "")
		h.write("@/shop/.venv/pyvenv.cfg", "home = @/home/notes\nversion = 3.12.1")
		h.want(h.detect().Mounts, usual)
	})
	t.Run("parts that link out", func(t *testing.T) {
		h := newHost(t)
		h.install("@/shop/python3.12", "3.12")
		h.write("@/shop/python3.12/other", "")
		h.link("@/shop/python3.12/share", "@/home/notes")
		h.venv("@/shop/.venv", "@/shop/python3.12")
		h.want(h.detect().Mounts, "@/shop/.venv @/shop/python3.12/bin @/shop/python3.12/lib")
	})
	t.Run("FIFOs", func(t *testing.T) {
		h := newHost(t)
		site := h.venv("@/shop/.venv", managed)
		for _, name := range []string{"/a.pth", "/my_shop-1.dist-info/RECORD", "/__editable___a_finder.py"} {
			h.must(syscall.Mkfifo(h.place(site+name), 0o600))
		}
		h.want(h.detect().Mounts, usual)
	})
}

func TestUserSiteAppliesOutsideAClosedVenv(t *testing.T) {
	const user = "@/home/.local/lib/python3.12/site-packages"
	h := newHost(t)
	h.write(user+"/pytest.py", "")
	h.options.Python = h.at(managed)
	setup := h.detect()
	h.want(setup.Mounts, user+" "+managed)
	h.want(setup.Defaults, "PYTHONUSERBASE=@/home/.local")

	h.options.Python = ""
	h.venv("@/shop/.venv", managed)
	h.want(h.detect().Mounts, usual)
	h.write("@/shop/.venv/pyvenv.cfg", "include-system-site-packages = True")
	h.want(h.detect().Mounts, user+" "+usual)
	h.env("PYTHONNOUSERSITE", "1")
	h.want(h.detect().Mounts, usual)
}

func TestEditablesInsideTheProjectBecomeImportRoots(t *testing.T) {
	h := newHost(t)
	site := h.venv("@/shop/.venv", managed)
	for _, name := range []string{"@/shop/plugins/a.py", "@/shop/more/b/__init__.py", "@/shop/hatch/c/__init__.py", "@/checkout/src/shop/__init__.py"} {
		h.write(name, "")
	}
	h.write(site+"/a.pth", "# note\r\nimport os\r\n@/shop/src\r\n../../../../plugins\r\n@/gone\r\n@/checkout/src\r\n")
	h.write(site+"/__editable___b_1_finder.py", "MAPPING: dict[str, str] = {'b': '@/shop/more/b'}\n")
	h.write(site+"/_editable_impl_c.py", "F.map_module('c', '@/shop/hatch/c/__init__.py')\n")
	setup := h.detect()
	h.want(setup.ImportRoots, "src plugins more hatch")
	h.want(setup.Mounts, usual)
	h.wantNotices(setup)
}

func TestOutsideEditableNeedsTheUsersWord(t *testing.T) {
	h := newHost(t)
	h.write(h.venv("@/e", managed)+"/a.pth", "@/home/notes\n")
	h.env("VIRTUAL_ENV", "@/e")
	h.want(h.detect().Mounts, "@/e @/home/notes "+managed)

	h.link("@/shop/.venv", "@/e")
	h.want(h.detect().Mounts, "@/e "+managed)

	h.must(syscall.Unlink(h.at("@/shop/.venv")))
	h.write(h.venv("@/shop/.venv", managed)+"/a.pth", "@/home/notes\n")
	setup := h.detect()
	h.want(setup.Mounts, usual)
	h.wantNotices(setup, "--mount @/home/notes")

	h.write("@/home/a;b c/x", "")
	h.write("@/shop/.venv/lib/python3.12/site-packages/b.pth", "@/home/a;b c\n")
	h.wantNotices(h.detect(), "--mount @/home/notes", "--mount '@/home/a;b c'")

	h.options.Mounts = []images.Mount{{Source: h.at("@/home/notes")}, {Source: h.at("@/home/a;b c")}}
	h.wantNotices(h.detect())
}

func TestUsersEditableBringsNoHomeAndFollowsNoLinkOfTheProject(t *testing.T) {
	h := newHost(t)
	h.write(h.venv("@/e", managed)+"/a.pth", "@/home\n@\n@/shop/plugins\n")
	h.link("@/shop/plugins", "@/home/notes")
	h.env("VIRTUAL_ENV", "@/e")
	setup := h.detect()
	h.want(setup.Mounts, "@/e "+managed)
	h.wantNotices(setup, "may hold credentials", "may hold credentials", "--mount @/shop/plugins")
}

func TestVersionOrNameLeavesTheChoiceToTheProject(t *testing.T) {
	const conda = "@/home/miniforge3/envs/work"
	h := newHost(t)
	h.condaEnv(conda)
	h.write(conda+"/lib/python3.11/site-packages/a.pth", "@/home/notes\n")
	h.write("@/shop/environment.yml", "name: work\n")
	h.options.Python = "3.11"
	h.want(h.detect().Mounts, conda)
	h.options.Python = h.at(conda)
	h.want(h.detect().Mounts, conda+" @/home/notes")

	h.must(syscall.Unlink(h.at("@/shop/environment.yml")))
	h.env("PATH", conda+"/bin")
	h.options.Python = "python3.11"
	h.want(h.detect().Mounts, conda+" @/home/notes")
	h.options.ProjectChosePython = true
	h.want(h.detect().Mounts, conda)
}

func TestProjectInASystemFolderKeepsItsEnvironment(t *testing.T) {
	h := newHost(t)
	usualFolders := systemFolders
	t.Cleanup(func() { systemFolders = usualFolders })
	systemFolders = []string{h.dir}
	h.write("@/shop/plugins/extra.py", "")
	h.write(h.venv("@/shop/.venv", managed)+"/a.pth", "@/shop/plugins\n")
	setup := h.detect()
	h.want(setup.Mounts, "@/shop/.venv")
	if !slices.Contains(setup.ImportRoots, "plugins") {
		t.Errorf("the import roots are %q", setup.ImportRoots)
	}
}

func TestPlainInstallLendsItsBuiltFiles(t *testing.T) {
	h := newHost(t)
	site := h.venv("@/shop/.venv", managed)
	record := "shop/linked,,\r\nshop/out/secret,,\r\n../../../../../home/notes/secret,,\r\n@/home/notes/secret,,\r\nshop/gone.so,,\r\n"
	for _, name := range []string{"shop/__init__.py", "shop/_fast.so", "shop/_version.py", "shop.libs/libz.so", "shop/__pycache__/a.pyc", "shop/alias/x.so", "other/x.so"} {
		h.write(site+"/"+name, "")
		record += name + ",sha256=x,1\r\n"
	}
	h.link(site+"/shop/linked", "@/home/notes/secret")
	h.link(site+"/shop/out", "@/home/notes")
	h.link("@/shop/src/shop/alias", "@/home/notes")
	h.write(site+"/my_shop-1.0.dist-info/RECORD", record)
	const built = "src/shop.libs/libz.so src/shop/_fast.so src/shop/_version.py"
	extra := h.detect().Extra
	h.want(slices.Sorted(maps.Keys(extra)), built)
	h.want([]string{extra["src/shop/_fast.so"]}, site+"/shop/_fast.so")

	h.write("@/shop/pyproject.toml", "")
	h.want(slices.Sorted(maps.Keys(h.detect().Extra)), "")
	h.write(site+"/my_shop-1.0.dist-info/direct_url.json", `{"url": "file://@/shop"}`)
	h.want(slices.Sorted(maps.Keys(h.detect().Extra)), built)

	h.must(syscall.Rename(h.at(site), h.at("@/home/site")))
	h.link(site, "@/home/site")
	h.want(slices.Sorted(maps.Keys(h.detect().Extra)), "")
}
