package ruby

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// libraryMethods has the well-known methods that have optional positional parameters.
var libraryMethods = g.Signatures(map[string]string{
	"raise fail puts print warn push unshift concat merge! slice values_at start_with? end_with? permit " +
		"attr_reader attr_writer attr_accessor before_action": "*",
	"dig send public_send delegate def_delegators validates": "first *", "fetch": "key default=", "to_s to_i": "base=10", "round floor ceil": "digits=0",
	"join": `separator=""`, "split": "pattern= limit=0", "open": `path mode="r"`, "ljust rjust center": "width padding=", "index": "item from=0",
	"first last pop shift min max flatten chomp count sum reduce inject any? all? none? with_index exit": "first=",
})

func (r *reader) learnMethod(n *node) {
	if !n.Is("method", "singleton_method") {
		return
	}
	name := n.Child("name").Text
	if other, seen := r.methods[name]; seen && (other == nil || textOf(other.Child("parameters")) != textOf(n.Child("parameters"))) {
		n = nil
	}
	r.methods[name] = n
}

func textOf(n *node) string {
	if n == nil {
		return ""
	}
	return n.Text
}

func readSignature(method *node) *g.Signature {
	s := &g.Signature{}
	for _, p := range method.Child("parameters").Parts() {
		switch value := p.Child("value"); {
		case p.Is("splat_parameter", "forward_parameter"):
			s.Variadic = true
		case p.Is("identifier", "destructured_parameter", "optional_parameter", "keyword_parameter"):
			s.Add(g.Parameter{Name: p.FirstToken().Text, Default: textOf(value), Optional: value != nil}, !p.Is("keyword_parameter"))
		}
	}
	return s
}

// noiseOfDropping judges the removal of an argument. A block takes any number of them.
func (r *reader) noiseOfDropping(n *node) g.Noise {
	call := n.Parent.Parent
	name, receiver := textOf(call.Child("method")), call.Child("receiver")
	signature, own := libraryMethods[name], r.methods[name]
	if class := r.methods["initialize"].Child("name"); name == "new" && class != nil && (receiver == nil || class.Within("class").Child("name").Spells(receiver.Text)) {
		own = class.Parent
	}
	if own != nil && (receiver == nil || signature == nil) {
		signature = r.signatures.Get(own, readSignature)
	}
	switch next := n.NextPart(); {
	case call.Is("yield"), n.Is("splat_argument", "hash_splat_argument", "block_argument", "forward_argument"):
		return 0
	case n.Is("pair"):
		return signature.DroppingKeyword(strings.TrimPrefix(n.Child("key").Text, ":"), textOf(n.Child("value")))
	default:
		return signature.Dropping(g.PositionOf(n), next == nil || next.Is("pair", "hash_splat_argument", "block_argument"), n.Text)
	}
}
