package grammar

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// A Numeral is the value of a number literal, and its notation.
type Numeral struct {
	Integer *big.Int // nil for a fraction
	Float   float64
	Base    int
	// Prefix and Suffix stand around the digits: "0x", "j".
	Prefix, Suffix string
}

// IsZero reports whether there is a numeral and its value is 0.
func (n *Numeral) IsZero() bool {
	return n != nil && n.Float == 0 && (n.Integer == nil || n.Integer.Sign() == 0)
}

// A Notation holds the ways in which languages differ in reading digits.
type Notation struct {
	// LegacyOctal makes 017 an octal number. Infinite makes 1e999 infinity, where it would otherwise be no number.
	LegacyOctal, Infinite bool
}

// maxDigits keeps arithmetic on literals quick, and below Python's own limit on decimal ones.
const maxDigits = 4000

var bases = map[string]int{"0x": 16, "0o": 8, "0b": 2, "0d": 10}

// Parse reads a literal, given whole and without its suffix. It returns nil if that is no number.
func (notation Notation) Parse(literal, digits string) *Numeral {
	if len(literal) > maxDigits {
		return nil
	}
	n := &Numeral{Base: 10, Suffix: strings.ToLower(literal[len(digits):])}
	digits = strings.ToLower(strings.ReplaceAll(digits, "_", ""))
	if base, ok := bases[digits[:min(2, len(digits))]]; ok {
		n.Base, n.Prefix = base, digits[:2]
	} else if notation.LegacyOctal && len(digits) > 1 && digits[0] == '0' && strings.Trim(digits, "01234567") == "" {
		n.Base, n.Prefix = 8, "0"
	}
	var isInteger bool
	if n.Integer, isInteger = new(big.Int).SetString(digits[len(n.Prefix):], n.Base); isInteger {
		return n
	}
	var err error
	if n.Float, err = strconv.ParseFloat(digits, 64); err == nil || notation.Infinite && math.IsInf(n.Float, 0) {
		return n
	}
	return nil
}
