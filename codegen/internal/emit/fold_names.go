package emit

import (
	"strconv"
	"strings"
)

// foldNames names states and their types after the user's words. No variable can have such a name: a
// state's has an underscore inside it and none at its end, and a type's has a capital and then more letters.
type foldNames struct {
	variables *names
	taken     map[string]bool
}

func newFoldNames(variables *names) *foldNames {
	return &foldNames{variables, map[string]bool{"Core": true, "Item": true, "Table": true}}
}

// value returns a name such as max_x, which a skeleton may add a suffix to.
func (n *foldNames) value(words string) string {
	name := asciiWords(words)
	if !strings.Contains(name, "_") {
		name += "_v" // as for a variable that has no ASCII letters
	}
	if startsHelper()[name] || n.startsWithStem(name) {
		name += "_fold"
	}
	return n.unique(name)
}

// startsWithStem reports whether a skeleton's name for a variable, which is its stem and a suffix, could be this one.
func (n *foldNames) startsWithStem(name string) bool {
	for i, r := range name {
		if r == '_' && n.variables.taken[name[:i]] {
			return true
		}
	}
	return false
}

// cType returns a name such as MaxX.
func (n *foldNames) cType(words string) string {
	var name strings.Builder
	for word := range strings.SplitSeq(asciiWords(words), "_") {
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return n.unique(name.String())
}

func (n *foldNames) unique(base string) string {
	name := base
	for repeat := 2; n.taken[name] || reserved()[name]; repeat++ {
		name = base + strconv.Itoa(repeat)
	}
	n.taken[name] = true
	return name
}
