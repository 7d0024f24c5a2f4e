package runner

import "testing"

func TestATestsNameLeadsToItsFunction(t *testing.T) {
	for name, want := range map[string]string{
		"t.py::test_a": "test_a", "t.py::Child::test_a": "test_a", "t.py::test_a[x::y]": "test_a", "shop.py::shop.total": "",
	} {
		if got := functionOfTest(name); got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}
