package emit

import (
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/gpuelem/gpuelem/templates"
)

// helper is one named piece of a file in templates/helpers. It comes after all that it uses.
type helper struct{ name, code string }

var allHelpers = sync.OnceValue(func() []helper {
	var all []helper
	files, _ := fs.Glob(templates.FS, "helpers/*.cuh") // embedded, so it cannot fail
	for _, file := range files {
		text, _ := fs.ReadFile(templates.FS, file)
		for _, piece := range strings.Split(string(text), "\n//: ")[1:] {
			name, code, _ := strings.Cut(piece, "\n")
			all = append(all, helper{name, strings.TrimSpace(code) + "\n"})
		}
	}
	return all
})

// helpersFor returns the helpers that code uses, directly or not.
func helpersFor(code string) string {
	used := map[string]bool{}
	note := func(code string) {
		for name := range identifiers(code) {
			used[name] = true
		}
	}
	note(code)
	all := allHelpers()
	for _, h := range slices.Backward(all) {
		if used[h.name] {
			note(h.code)
		}
	}

	var text strings.Builder
	lastWasAlias := false
	for _, h := range all {
		if !used[h.name] {
			continue
		}
		isAlias := strings.HasPrefix(h.code, "using ")
		if text.Len() > 0 && (!isAlias || !lastWasAlias) {
			text.WriteString("\n")
		}
		text.WriteString(h.code)
		lastWasAlias = isAlias
	}
	return text.String()
}

// identifiers yields the words of C code, outside its comments.
func identifiers(code string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(code) {
			line, _, _ = strings.Cut(line, "//")
			for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r != '_' && !isAlphanumeric(r) }) {
				if !yield(word) {
					return
				}
			}
		}
	}
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
