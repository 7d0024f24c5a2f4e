package node

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"mutbox/internal/lang"
)

var (
	// nodeLines are in the order of preference.
	nodeLines = []string{"22", "24", "20", "26", "18", "16"}
	// aliases maps nvm's names for a release to the tags of the official image.
	aliases = map[string]string{"node": "current", "stable": "current", "latest": "current", "current": "current", "lts": "lts", "lts/*": "lts"}
	// ltsLines maps the code name of a long-term release to its line. The image also has a tag for each later name.
	ltsLines = map[string]string{"gallium": "16", "hydrogen": "18", "iron": "20", "jod": "22", "krypton": "24"}
	ltsName  = regexp.MustCompile(`^lts[/-]([a-z]+)$`)
)

// nodeRelease returns the tag of the base image, such as "22". A version file counts before engines in package.json.
func nodeRelease(p *lang.RecipeBuilder, dir string, engines lang.Request) string {
	for _, request := range p.Requests(dir, "node|nodejs", ".nvmrc", ".node-version") {
		text := strings.ToLower(request.Text)
		name := lang.Capture(ltsName, text)
		if tag := cmp.Or(lang.Capture(lang.LeadingVersion, text), aliases[text], ltsLines[name], name); tag != "" {
			return tag
		}
		if text != "system" && text != "default" {
			return p.LineFor(request, text, nodeLines...)
		}
	}
	return p.LineFor(engines, engines.Text, nodeLines...)
}

var (
	pnpmFormat = regexp.MustCompile(`lockfileVersion: ['"]?(\d+)`)
	// pnpm10Hash matches the hash of a patch or a setting in a lock file, which pnpm 9 computes in another way.
	pnpm10Hash = regexp.MustCompile(`Checksum: sha256-|patch_hash=[0-9a-f]{64}`)
	topKey     = regexp.MustCompile(`(?m)^(\w+):`)
)

// pnpmRelease returns the major version for a project that pins none. pnpm 9 and its successors write the same format.
// Only a sign of a later one rules out pnpm 9, because the later ones run no install script unless the project allows it.
func pnpmRelease(p *lang.RecipeBuilder, lock string) string {
	if major := map[string]string{"5": "7", "6": "8"}[lang.Capture(pnpmFormat, p.Text(lock))]; major != "" {
		return major
	}
	for _, key := range topKey.FindAllStringSubmatch(p.Text(path.Join(path.Dir(lock), "pnpm-workspace.yaml")), -1) {
		if key[1] != "packages" && !strings.HasPrefix(key[1], "catalog") {
			return "10"
		}
	}
	if pnpm10Hash.MatchString(p.Text(lock)) {
		return "10"
	}
	return "9"
}
