package cargo

import (
	"reflect"
	"testing"
)

func TestACfgIsCertainOnlyIfEveryBuildHasIt(t *testing.T) {
	got := readCfgs("/p", []string{"/p\talways\tfirst", "/p/core", "/p\tlast\talways", "/p/core\tlevel = \"2\""})
	want := map[string]map[string]bool{".": {"always": true, "first": false, "last": false}, "core": {`level="2"`: false}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
