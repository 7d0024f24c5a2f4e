package node

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/paths"
)

// packageBins is where a package manager puts the programs of a package's dependencies.
const packageBins = "node_modules/.bin"

// maxPackageMounts bounds the mounts of one container. A node_modules that would pass it is mounted whole.
const maxPackageMounts = 2000

// findToolchain finds Node.js and the installed packages for the package in dir.
func (d *detector) findToolchain(dir string) (*lang.Toolchain, error) {
	t := &lang.Toolchain{Runtime: "node", Bins: []string{packageBins}}
	t.Defaults = []string{"NO_UPDATE_NOTIFIER=1", "npm_config_update_notifier=false", "npm_config_offline=true", "COREPACK_ENABLE_NETWORK=0"}
	if d.Tree.Nearest(dir, "pnpm-lock.yaml") != "" {
		// Before it runs a script, pnpm may otherwise fetch another version of itself, or install the packages again.
		t.Defaults = append(t.Defaults, "npm_config_manage_package_manager_versions=false", "pnpm_config_pm_on_fail=ignore", "pnpm_config_verify_deps_before_run=false")
	}
	t.AdjustEnv = func(box lang.Box, env lang.Env) lang.Env {
		return env.Prepend("PATH", box.Paths().Tools, launcherFolder).WithDefault("NODE_COMPILE_CACHE", path.Join(box.Paths().Cache, "node"))
	}
	for above := range paths.Upwards(filepath.Dir(d.Options.Root)) {
		// Node.js looks in these too, and an image has no better place for its packages.
		t.Bins = append(t.Bins, filepath.Join(above, packageBins))
		if info, err := os.Lstat(filepath.Join(above, "node_modules")); err == nil && info.IsDir() {
			t.Mount(filepath.Join(above, "node_modules"))
		}
	}
	if !d.Options.Borrows() {
		return t, nil
	}
	node, err := d.findNode(t, dir)
	if err != nil {
		return nil, err
	}
	t.Bins = append(t.Bins, filepath.Dir(node))
	for _, installed := range d.Tree.Dependencies {
		if path.Base(installed) == "node_modules" {
			addPackages(t, d.Options.Root, installed)
		}
	}
	if corepack := lang.FolderOf("COREPACK_HOME", ".cache/node/corepack"); paths.Leads(corepack) {
		t.Mount(corepack)
		t.Defaults = append(t.Defaults, "COREPACK_HOME="+corepack)
	}
	return t, nil
}

func (d *detector) findNode(t *lang.Toolchain, dir string) (program string, err error) {
	if program = pinnedNode(d.NearestText(dir, ".nvmrc", ".node-version")); program == "" {
		if program, err = lang.Require(d.Options, "node", "JavaScript or TypeScript"); err != nil {
			return "", err
		}
	}
	// What PATH has may be a version manager's shim.
	said, err := d.Ask([]string{"NODE_OPTIONS="}, program, "-p", "process.execPath")
	if err != nil {
		return "", err
	}
	release, err := d.Ask([]string{"NODE_OPTIONS="}, said[0], "--version")
	if err == nil {
		_, err = semver.NewVersion(release[0])
	}
	if err != nil || !strings.HasPrefix(release[0], "v") {
		return "", fault.Refuse("%s does not answer as Node.js does", program)
	}
	t.Runtime += " " + strings.TrimPrefix(release[0], "v")
	t.MountInstallation(said[0])
	return said[0], nil
}

// pinnedNode returns the newest of nvm's versions that fits a request such as 20, v20.11 or lts/iron, or "".
func pinnedNode(request string) string {
	request = cmp.Or(ltsLines[lang.Capture(ltsName, strings.ToLower(request))], request)
	versions := filepath.Join(lang.FolderOf("NVM_DIR", ".nvm"), "versions", "node")
	entries, _ := os.ReadDir(versions)
	var newest *semver.Version
	for _, entry := range entries {
		version, err := semver.NewVersion(entry.Name())
		fits := err == nil && strings.HasPrefix(entry.Name()+".", "v"+strings.TrimPrefix(request, "v")+".")
		if fits && (newest == nil || version.GreaterThan(newest)) {
			newest = version
		}
	}
	if newest == nil {
		return ""
	}
	return filepath.Join(versions, newest.Original(), "bin", "node")
}

// toolCaches are what tools have written into node_modules. Each box starts without them.
var toolCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".temp"}

// addPackages makes a node_modules part of the copy, with each package mounted in it. So what a tool writes there is
// put back, and a workspace's links lead to the copy's packages.
func addPackages(t *lang.Toolchain, root, dir string) {
	mounts, files := packagesIn(root, dir)
	if len(t.Mounts)+len(mounts) > maxPackageMounts {
		t.Notices = append(t.Notices, dir+" has too many packages to mount one by one, so tools cannot write into it")
		mounts, files = []string{filepath.Join(root, dir)}, nil
	}
	t.Mounts, t.Watched, t.Files = append(t.Mounts, mounts...), append(t.Watched, mounts...), append(t.Files, files...)
}

func packagesIn(root, dir string) (mounts, files []string) {
	entries, _ := os.ReadDir(filepath.Join(root, dir)) // what cannot be read is missed by the tests, who say so
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case slices.Contains(toolCaches, entry.Name()):
		case entry.Type().IsRegular() || entry.Type() == os.ModeSymlink:
			files = append(files, name)
		case !entry.IsDir():
		case entry.Name() == ".bin" || strings.HasPrefix(entry.Name(), "@"):
			innerMounts, innerFiles := packagesIn(root, name)
			if len(innerFiles) == 0 {
				innerMounts = []string{filepath.Join(root, name)}
			}
			mounts, files = append(mounts, innerMounts...), append(files, innerFiles...)
		default:
			if written, isSmall := toolsFiles(root, name); isSmall {
				files = append(files, written...)
			} else {
				mounts = append(mounts, filepath.Join(root, name))
			}
		}
	}
	return mounts, files
}

// These bound a tool's folder that each box gets a copy of.
const maxToolFiles, maxToolBytes = 500, 64 << 20

// packageStores are the hidden folders in which a package manager keeps the packages themselves.
var packageStores = []string{".pnpm", ".store", ".bun", ".deno", ".ignored"}

// toolsFiles lists a hidden folder that a tool has generated, such as .prisma, so that the tool can write there again.
func toolsFiles(root, dir string) (files []string, isSmall bool) {
	if name := path.Base(dir); !strings.HasPrefix(name, ".") || slices.Contains(packageStores, name) {
		return nil, false
	}
	var size int64
	err := fs.WalkDir(os.DirFS(root), dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if files, size = append(files, name), size+info.Size(); len(files) > maxToolFiles || size > maxToolBytes {
			return fs.SkipAll
		}
		return nil
	})
	return files, err == nil && len(files) <= maxToolFiles && size <= maxToolBytes
}
