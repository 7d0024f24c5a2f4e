package mutators

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestComponentsAreMutatedInTheirScriptsAndTemplates(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/components/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s, _ := checkFixture(t, path, Options{})
			for _, m := range must(Mutate(s, only("all"))) {
				if !s.ParsesWith(m) {
					t.Errorf("%s does not parse", describe(s, m))
				}
			}
		})
	}
}

func TestAComponentHasTheLanguageOfItsScripts(t *testing.T) {
	for text, want := range map[string]Language{`<script lang="ts"></script>`: TypeScript, `<template><p lang="ts"/></template>`: JavaScript} {
		if got := must(Decode("A.vue", []byte(text))).Language; got != want {
			t.Errorf("%s is %s", text, got)
		}
	}
	if _, err := Mutate(must(Decode("A.vue", []byte(`<script lang="coffee">a = 1</script>`))), Options{}); err == nil {
		t.Error("CoffeeScript was read as JavaScript")
	}
}

func TestUnreadableCodeCostsAComponentOnlyItsOwnLines(t *testing.T) {
	s := must(Decode("A.vue", []byte("<template>\n  <p>{{ a ¿ b }}</p>\n  <p>{{ a + b }}</p>\n  <p :a=\"a) + (b\"/>\n</template>\n<script setup>\nf(a ¿ b);\nf(a - b);\n</script>\n")))
	var gaps, mutated []int
	o := only("arithmetic")
	o.Gap = func(gap Gap) { gaps = append(gaps, gap.FirstLine, gap.LastLine) }
	for _, m := range must(Mutate(s, o)) {
		mutated = append(mutated, s.line(m.Start))
	}
	if !slices.Equal(gaps, []int{2, 2, 4, 4, 7, 7}) || !slices.Equal(mutated, []int{3, 8}) {
		t.Errorf("gaps in lines %v, mutants in lines %v", gaps, mutated)
	}
}

func TestProbesStayOutOfTemplatesAndHoistedCode(t *testing.T) {
	s := must(Decode("A.vue", []byte(`<template><p @click="a(); b()"/></template><script setup>const p = defineProps({}); c()</script>`)))
	if spans := s.Statements(); len(spans) != 1 || s.Text[spans[0].Start:spans[0].End] != "c()" {
		t.Errorf("got %v", spans)
	}
}

func TestCodeIsAddedWhereItRunsFirst(t *testing.T) {
	for _, c := range [][2]string{
		{"a.js", "a;«X»"},
		{"A.vue", "<script setup>a</script><script>«X»b</script>"},
		{"A.vue", `<script setup lang="ts">a</script>«<script lang="ts">X</script>»`},
		{"A.vue", "<script setup>«X»const a = 1</script>"},
		{"A.vue", "<template/>«<script>X\nexport default {}</script>»"},
		{"A.vue", `<script src="./a.js"></script>`},
		{"A.svelte", `<script>a</script><script context="module">«X»b</script>`},
		{"A.svelte", "<p/>«<script>X</script>»"},
	} {
		before, rest, wanted := strings.Cut(c[1], "«")
		added, after, _ := strings.Cut(rest, "»")
		s := must(Decode(c[0], []byte(before+after)))
		if edit, ok := s.Adding("X"); ok != wanted || string(s.Apply(edit)) != before+added+after {
			t.Errorf("%s gives %q, %v", c[1], s.Apply(edit), ok)
		}
	}
}

func FuzzComponents(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/components/*.txtar")) {
		file := must(txtar.ParseFile(path)).Files[0]
		f.Add(string(file.Data), filepath.Ext(file.Name) == ".vue")
	}
	f.Fuzz(func(t *testing.T, text string, isVue bool) {
		s, err := Decode(map[bool]string{true: "A.vue", false: "A.svelte"}[isVue], []byte(text))
		if err != nil {
			return
		}
		o := only("all")
		o.Gap = func(Gap) {}
		mutants, _ := Mutate(s, o)
		for _, m := range mutants {
			if m.Start > m.End || m.End > len(s.Text) {
				t.Errorf("%+v lies outside the file", m)
			}
		}
	})
}
