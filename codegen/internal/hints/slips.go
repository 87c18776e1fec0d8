package hints

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// realNames is written by testdata/names.py.
//
//go:embed names.txt
var realNames string

var realSet = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(strings.ToLower(realNames)) {
		set[name] = true
	}
	for name := range recipes() {
		set[strings.ToLower(name)] = true
	}
	return set
})

// isReal reports whether some library has the name, in any letter case.
func isReal(name string) bool { return realSet()[strings.ToLower(name)] }

// didYouMean offers the one of the language's names that a name is a slip for, or returns "".
// Libraries name different functions much alike, as with cot and cos, or isin and sin. So it
// takes no real name, no other first letter, and in a short name no wrong letter but the next key's.
func didYouMean(name string, known []string) string {
	const short = 4
	for _, want := range known {
		if strings.EqualFold(name, want) {
			return "did you mean " + want + "?"
		}
	}
	if isReal(name) {
		return ""
	}
	return offer(name, known, func(typed, want []rune, s slip) bool {
		return len(want) > 2 && (s == swapped || typed[0] == want[0] && (s != replaced || len(want) > short))
	})
}

// didYouMeanOwn is didYouMean for the user's own names, where any one slip counts.
func didYouMeanOwn(name string, known []string) string {
	return offer(name, known, func(typed, _ []rune, s slip) bool { return s == recased || len(typed) > 1 })
}

func offer(name string, known []string, counts func(typed, want []rune, s slip) bool) string {
	typed := []rune(strings.ToLower(name))
	best, likeliest := "", unlike
	for _, other := range known {
		want := []rune(strings.ToLower(other))
		if s := slipBetween(typed, want); s < likeliest && len(typed) > 0 && counts(typed, want, s) {
			best, likeliest = "did you mean "+other+"?", s
		}
	}
	return best
}

// slip is one mistake in typing a name. The likelier ones come first.
type slip uint8

const (
	recased slip = iota
	swapped
	resized // a letter is missing or extra
	nextKey
	replaced
	unlike
)

func slipBetween(a, b []rune) slip {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) < len(b) {
		a, b = b, a
	}
	switch {
	case len(a) == 0:
		return recased
	case slices.Equal(a[1:], b):
		return resized
	case len(a) != len(b):
		return unlike
	case slices.Equal(a[1:], b[1:]) && areNeighbours(a[0], b[0]):
		return nextKey
	case slices.Equal(a[1:], b[1:]):
		return replaced
	case a[0] == b[1] && a[1] == b[0] && slices.Equal(a[2:], b[2:]):
		return swapped
	}
	return unlike
}

func areNeighbours(a, b rune) bool {
	const keyboard = "qwertyuiop asdfghjkl zxcvbnm"
	return strings.Contains(keyboard, string([]rune{a, b})) || strings.Contains(keyboard, string([]rune{b, a}))
}
