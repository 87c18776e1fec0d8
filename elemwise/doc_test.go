package elemwise_test

import (
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"testing"
)

// A type with a constructor is shown by that one's example, and go vet checks the examples' names.
func TestEveryFunctionHasACommentAndAnExample(t *testing.T) {
	for _, dir := range []string{".", "npy", "../cache", "../codegen", "../dtype", "../nvrtc"} {
		p, examples := readPackage(dir)
		used := map[string]bool{}
		for _, example := range examples {
			for node := range ast.Preorder(example.Code) {
				if s, ok := node.(*ast.SelectorExpr); ok {
					if from, ok := s.X.(*ast.Ident); ok && from.Name == p.Name {
						used[s.Sel.Name] = true
					}
				}
			}
		}
		functions := p.Funcs
		for _, kind := range p.Types {
			if functions = append(functions, kind.Funcs...); kind.Doc == "" {
				t.Errorf("%s.%s has no comment", p.Name, kind.Name)
			}
		}
		for _, f := range functions {
			if f.Doc == "" || !used[f.Name] {
				t.Errorf("%s.%s needs both a comment and an Example that calls it", p.Name, f.Name)
			}
		}
	}
}

// readPackage parses what a default build has of a package, with its examples.
func readPackage(dir string) (*doc.Package, []*doc.Example) {
	listed, positions := must(build.ImportDir(dir, 0)), token.NewFileSet()
	parse := func(names []string) (files []*ast.File) {
		for _, name := range names {
			files = append(files, must(parser.ParseFile(positions, filepath.Join(dir, name), nil, parser.ParseComments)))
		}
		return files
	}
	return must(doc.NewFromFiles(positions, parse(listed.GoFiles), dir)), doc.Examples(parse(listed.XTestGoFiles)...)
}
