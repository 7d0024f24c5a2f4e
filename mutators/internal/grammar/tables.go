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

// BySpelling indexes a list of tokens by their spellings, along with synonyms that count as the same.
func BySpelling(spell map[Token]string, synonyms map[string]Token, list ...Token) map[string]Token {
	table := map[string]Token{}
	maps.Copy(table, synonyms)
	for _, token := range list {
		table[spell[token]] = token
	}
	return table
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
