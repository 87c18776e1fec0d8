package builtin

import (
	"embed"
	"io/fs"
	"strings"
	"sync"
)

// The prelude is the part of the library that is written in the language. Each file has one group of functions, and
// its first line is a comment with the group's title. The comment above a function is its description. A function whose
// name starts with _ is hidden from kernels.
//
// docs/language.md says what a function can do. Those of the prelude differ from a user's in these ways:
//
//   - A mistake in one is shown at the user's call, or at the operand if it is about a parameter.
//   - An assert that is decided to be false is an error of the kernel, and the host checks one that compares sizes.
//   - A list as an operand stays a sequence, as a tuple does, until it is used as an array.
//   - One can be a method, if the parser lists its name among those.

//go:embed prelude/*.kernel
var preludeFiles embed.FS

// PreludeFile is one file of the prelude.
type PreludeFile struct{ Name, Group, Text string }

// Prelude returns its files, in the order of their names.
func Prelude() []PreludeFile { return prelude() }

var prelude = sync.OnceValue(func() (files []PreludeFile) {
	names, _ := fs.Glob(preludeFiles, "prelude/*") // they are embedded, so neither this nor reading can fail
	for _, name := range names {
		text, _ := preludeFiles.ReadFile(name)
		title, _, _ := strings.Cut(string(text), "\n")
		files = append(files, PreludeFile{name, strings.TrimPrefix(title, "# "), string(text)})
	}
	return files
})

// PreludeNames lists the functions of the prelude that a kernel can call. It parses nothing.
func PreludeNames() []string { return preludeNames() }

var preludeNames = sync.OnceValue(func() (names []string) {
	for _, file := range prelude() {
		for line := range strings.Lines(file.Text) {
			if header, isFunc := strings.CutPrefix(line, "func "); isFunc && !strings.HasPrefix(header, "_") {
				name, _, _ := strings.Cut(header, "(")
				names = append(names, name)
			}
		}
	}
	return names
})
