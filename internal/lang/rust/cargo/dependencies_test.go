package cargo

import (
	"slices"
	"testing"
)

func TestOnlyTheUnitsOfDependenciesAreShared(t *testing.T) {
	const hash = "0123456789abcdef"
	for line, want := range map[string][]string{
		`{"package_id":"registry+index#fnv@1.0.7","filenames":["/c/aaaaaaaaaaaaaaaa/debug/deps/libfnv-` + hash + `.rlib"]}`: {hash},
		`{"package_id":"git+file:///fnv#1.0.7","out_dir":"/c/debug/build/fnv-` + hash + `/out"}`:                            {hash},
		`{"package_id":"path+file:///p#shop@0.1.0","filenames":["/c/debug/deps/libshop-` + hash + `.rlib"]}`:                nil,
		`{"package_id":"shop 0.1.0 (path+file:///p)","filenames":["/c/debug/deps/libshop-` + hash + `.rlib"]}`:              nil,
		"   Compiling " + hash: nil,
	} {
		if got := hashesIn([]byte(line)); !slices.Equal(got, want) {
			t.Errorf("%s gives %v", line, got)
		}
	}
}

func TestWhichManifestsNameADependency(t *testing.T) {
	for text, want := range map[string]bool{
		"[dependencies]\r\n# hashing\r\nfnv = \"1\"": true, "[dev-dependencies.fnv]\nversion = \"1\"": true, "dependencies = { fnv = \"1\" }": true,
		"[dependencies]\n\n[features]\na = []": false, "[dependencies]\n": false,
	} {
		if namesDependency.MatchString(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
