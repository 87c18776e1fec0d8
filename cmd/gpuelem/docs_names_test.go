package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// insidePages may name what is not exported.
var insidePages = []string{"docs/architecture.md", "docs/internals.md", "docs/extending.md", "docs/performance.md"}

// othersNames are Python's, Go's and other libraries'.
var othersNames = []string{"True", "False", "None", "LockOSThread", "ElementwiseKernel", "Image", "Context", "Int", "Launch"}

var (
	goName   = regexp.MustCompile(`\b[A-Z]+[a-z]\w*`)
	anyWord  = regexp.MustCompile(`\w+`)
	fileName = regexp.MustCompile(`^[\w.*-]+(/[\w.*-]+)+/?$`)
)

// foreign tells whether a span is in a table's column of another library's names.
func foreign(s excerpt) bool {
	return slices.ContainsFunc([]string{"NumPy", "CuPy", "Numba", "PyCUDA"}, func(name string) bool { return strings.HasPrefix(s.tag, name) })
}

// TestDocsNames finds the Go names and the files that the docs mention, so that none is renamed without them.
func TestDocsNames(t *testing.T) {
	files := moduleFiles(t)
	public, anywhere := map[string]bool{}, map[string]bool{}
	for _, name := range othersNames {
		public[name], anywhere[name] = true, true
	}
	for _, path := range files {
		if !slices.Contains([]string{".go", ".cuh", ".tmpl"}, filepath.Ext(path)) {
			continue
		}
		source := readModuleFile(t, path)
		for _, word := range anyWord.FindAllString(source, -1) {
			anywhere[word] = true
		}
		if filepath.Ext(path) == ".go" && !strings.Contains(path, "internal/") && !strings.HasSuffix(path, "_test.go") {
			addDeclared(t, public, source)
		}
	}

	for _, p := range pages(t) {
		known := public
		if slices.Contains(insidePages, p.path) {
			known = anywhere
		}
		for _, s := range slices.DeleteFunc(p.spans, foreign) {
			for _, name := range goName.FindAllString(s.text, -1) {
				if !known[name] && !strings.HasSuffix(name, "iB") {
					t.Errorf("%s: the module has no %s. If it is another's name, add it to othersNames", s.at, name)
				}
			}
			if path := strings.TrimSuffix(s.text, "/"); isOurs(path, files) && !inModule(path) && !endsAny(path, files) {
				t.Errorf("%s: there is no %s", s.at, path)
			}
		}
	}
}

// isOurs tells a path that starts in one of the module's folders from an import path or a quotient.
// That of a source file is ours even if its folder has gone.
func isOurs(path string, files []string) bool {
	folder, _, _ := strings.Cut(path, "/")
	isSource := slices.Contains([]string{".go", ".cuh", ".tmpl"}, filepath.Ext(path))
	return fileName.MatchString(path) && (isSource || endsAny(folder, files))
}

func endsAny(path string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return strings.HasSuffix("/"+file, "/"+path) })
}

func addDeclared(t *testing.T, names map[string]bool, source string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	fixture.NoError(t, err)
	ast.Inspect(file, func(node ast.Node) bool {
		var declared []*ast.Ident
		switch n := node.(type) {
		case *ast.FuncDecl:
			declared = []*ast.Ident{n.Name}
		case *ast.TypeSpec:
			declared = []*ast.Ident{n.Name}
		case *ast.ValueSpec:
			declared = n.Names
		case *ast.Field:
			declared = n.Names
		}
		for _, name := range declared {
			names[name.Name] = true
		}
		return true
	})
}
