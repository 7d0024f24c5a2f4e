package grammar

import (
	"maps"
	"regexp"
	"strings"
)

// Set returns a table in which each of the words is true.
func Set(words ...string) map[string]bool {
	members := map[string]bool{}
	for _, word := range words {
		members[word] = true
	}
	return members
}

// Pairs returns a copy of oneWay in which the two words of each pair, such as "min max", also map to each other.
func Pairs(oneWay map[string]string, twoWay ...string) map[string]string {
	table := map[string]string{}
	maps.Copy(table, oneWay)
	for _, pair := range twoWay {
		a, b, _ := strings.Cut(pair, " ")
		table[a], table[b] = b, a
	}
	return table
}

// A Memo remembers the answer for each key. Its zero value is ready for use.
type Memo[K comparable, V any] map[K]V

// Get calls find only the first time that it sees a key. If find asks for the same key again, as it does for
// a declaration that refers to itself, the answer is the zero value.
func (m *Memo[K, V]) Get(key K, find func(K) V) V {
	if *m == nil {
		*m = Memo[K, V]{}
	}
	value, known := (*m)[key]
	if !known {
		(*m)[key] = value
		value = find(key)
		(*m)[key] = value
	}
	return value
}

// A Codec rewrites some of a language's names for encodings as IANA's. IANA may refer to groups of Names.
type Codec struct {
	Names *regexp.Regexp
	IANA  string
}

// IANAName rewrites name by the first codec that matches it, if any does.
func IANAName(name string, codecs []Codec) string {
	for _, codec := range codecs {
		if codec.Names.MatchString(name) {
			return codec.Names.ReplaceAllString(name, codec.IANA)
		}
	}
	return name
}
