package rust

import (
	"slices"
	"strings"
)

// A meta is an attribute or a predicate: `name`, `name = "value"` or `name(list)`.
type meta struct {
	name, value string
	list        *node
}

func metaOf(tokens []*node) (m meta) {
	var name strings.Builder
	for _, token := range tokens {
		switch {
		case token.Is("token_tree"):
			m.list = token
		case isString(token):
			m.value = quotesOf(token).content
		case !token.Is("="):
			name.WriteString(token.Text)
		}
	}
	m.name = name.String()
	return m
}

// metasIn splits a list at its commas.
func metasIn(list *node) (metas []meta) {
	if list == nil || len(list.Children) < 2 {
		return nil
	}
	start := 1
	for i, token := range list.Children {
		if token.Is(",") || i == len(list.Children)-1 {
			if start < i {
				metas = append(metas, metaOf(list.Children[start:i]))
			}
			start = i + 1
		}
	}
	return metas
}

func isAttribute(n *node) bool { return n.Is("attribute_item", "inner_attribute_item") }

// applyAttributes marks what the attributes among the children of n stand on.
func (f *file) applyAttributes(n *node) {
	var pending []*node
	for _, child := range n.Children {
		switch {
		case child.Is("inner_attribute_item"), child.Is("attribute_item") && n.Is("match_arm", "field_initializer", "shorthand_field_initializer"):
			f.apply(metaOf(child.First().Children), n)
		case child.Is("attribute_item"):
			pending = append(pending, child)
		case child.Named:
			for _, attribute := range pending {
				f.apply(metaOf(attribute.First().Children), child)
			}
			pending = nil
			if isUngatedTest(child) {
				f.unbuilt[child] = true
			}
		}
	}
}

func (f *file) apply(m meta, owner *node) {
	switch {
	case m.name == "mutants::skip":
		f.skipped[owner] = true
	case m.name == "cfg" && f.evaluateAll(m.list) == no, isTest(m.name):
		f.unbuilt[owner] = true
	case m.name == "cfg_attr":
		metas := metasIn(m.list)
		for _, inner := range metas[min(1, len(metas)):] {
			// The predicate of a skip only keeps its crate out of ordinary builds, and that of a test picks the harness.
			if inner.name == "mutants::skip" || isTest(inner.name) || f.evaluate(metas[0]) == yes {
				f.apply(inner, owner)
			}
		}
	}
}

var testMarks = []string{"test", "bench", "rstest", "fixture", "test_case", "test_matrix", "quickcheck", "proptest", "proof", "parameterized"}

// isTest knows `test`, `tokio::test`, `wasm_bindgen_test` and their kin.
func isTest(attribute string) bool {
	name := attribute[strings.LastIndexByte(attribute, ':')+1:]
	return slices.Contains(testMarks, name) || strings.HasSuffix(name, "_test")
}

// isUngatedTest finds a private module of tests that lacks its `#[cfg(test)]`, and a function that takes rstest's cases
// from a template.
func isUngatedTest(n *node) bool {
	holds := func(list *node, fits func(attribute string) bool) bool {
		return slices.ContainsFunc(list.Parts(), func(item *node) bool {
			return item.Is("attribute_item") && fits(metaOf(item.First().Children).name)
		})
	}
	if n.Is("function_item") {
		return holds(n.Child("parameters"), func(attribute string) bool { return attribute == "case" })
	}
	return n.Is("mod_item") && n.Child("name").Spells("test", "tests") && !n.First().Is("visibility_modifier") && holds(n.Child("body"), isTest)
}

// firstAttribute returns the first of the attributes that stand before n, or n if it has none.
func firstAttribute(n *node) *node {
	for n.Previous().Is("attribute_item") {
		n = n.Previous()
	}
	return n
}
