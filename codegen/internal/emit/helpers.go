package emit

import (
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/gpuelem/gpuelem/templates"
)

// Helper is one named piece of the device library, which is in package templates.
type Helper struct {
	Name, Code string

	file  string
	layer int   // in templates.Layers
	uses  []int // the other helpers whose names are in its code
}

// library lists helpers so that each comes after all that it uses.
type library struct {
	helpers []Helper
	index   map[string]int // by name
}

var deviceLibrary = sync.OnceValue(func() library { return newLibrary(readHelpers(templates.FS)) })

// Helpers returns them all, in the order that they have in a source.
func Helpers() []Helper { return deviceLibrary().helpers }

// readHelpers lists them by layer, file and place.
func readHelpers(files fs.FS) (helpers []Helper) {
	for layer, folder := range templates.Layers {
		names, _ := fs.Glob(files, folder+"/*.cuh") // embedded, so it cannot fail
		for _, file := range names {
			text, _ := fs.ReadFile(files, file)
			for _, piece := range strings.Split(string(text), "\n//: ")[1:] {
				name, code, _ := strings.Cut(piece, "\n")
				helpers = append(helpers, Helper{Name: name, Code: strings.TrimSpace(code) + "\n", file: file, layer: layer})
			}
		}
	}
	return helpers
}

func newLibrary(helpers []Helper) library {
	unsorted := indexed(helpers)
	for i := range helpers {
		helpers[i].uses = unsorted.usedBy(i)
	}
	l := indexed(unsorted.sorted())
	for _, h := range l.helpers {
		for k, used := range h.uses {
			h.uses[k] = l.index[helpers[used].Name]
		}
	}
	return l
}

func indexed(helpers []Helper) library {
	l := library{helpers, make(map[string]int, len(helpers))}
	for i, h := range helpers {
		l.index[h.Name] = i
	}
	return l
}

func (l library) usedBy(i int) (uses []int) {
	for word := range identifiers(l.helpers[i].Code) {
		if used, ok := l.index[word]; ok && used != i && !slices.Contains(uses, used) {
			uses = append(uses, used)
		}
	}
	slices.Sort(uses)
	return uses
}

// sorted moves helpers ahead of those that use them. It moves whole files where it can, so that they stay together.
func (l library) sorted() (sorted []Helper) {
	isAdded := make([]bool, len(l.helpers))
	var add func(i int)
	add = func(i int) {
		if isAdded[i] {
			return
		}
		isAdded[i] = true
		for _, used := range l.helpers[i].uses {
			add(used)
		}
		sorted = append(sorted, l.helpers[i])
	}

	unvisited := map[string][]int{} // the helpers of each file
	for i, h := range l.helpers {
		unvisited[h.file] = append(unvisited[h.file], i)
	}
	var addFile func(file string)
	addFile = func(file string) {
		own := unvisited[file]
		delete(unvisited, file)
		for _, i := range own {
			for _, used := range l.helpers[i].uses {
				addFile(l.helpers[used].file)
			}
		}
		for _, i := range own {
			add(i)
		}
	}
	for _, h := range l.helpers {
		addFile(h.file)
	}
	return sorted
}

// helpersFor returns the helpers that code uses, directly or not.
func helpersFor(code string) string {
	l := deviceLibrary()
	isUsed := make([]bool, len(l.helpers))
	for word := range identifiers(code) {
		if i, ok := l.index[word]; ok {
			isUsed[i] = true
		}
	}
	for i, h := range slices.Backward(l.helpers) {
		if isUsed[i] {
			for _, used := range h.uses {
				isUsed[used] = true
			}
		}
	}

	var text strings.Builder
	lastWasAlias := false
	for i, h := range l.helpers {
		if !isUsed[i] {
			continue
		}
		isAlias := strings.HasPrefix(h.Code, "using ")
		if text.Len() > 0 && (!isAlias || !lastWasAlias) {
			text.WriteString("\n")
		}
		text.WriteString(h.Code)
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
