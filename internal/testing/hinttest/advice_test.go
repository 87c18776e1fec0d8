package hinttest_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// advice is a case of testdata/advice.py.
type advice struct {
	Mistake, Mended []string // a signature and a body
	Hint            string
	CUDA            bool
	Wants           map[string]fixture.Array // by the operands' type
}

func (a advice) run(inputs operands, signature, body string) ([]*elemwise.Array, error) {
	k, err := elemwise.NewKernel(signature, body)
	if a.CUDA {
		k, err = elemwise.NewCUDAKernel(signature, body, "")
	}
	if err != nil {
		return nil, err
	}
	return inputs.call(k)
}

// matcher matches a whole text, in which each piece that blank finds stands for any other.
func matcher(text string, blank *regexp.Regexp) *regexp.Regexp {
	pieces := blank.Split(text, -1)
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(piece)
	}
	return regexp.MustCompile("^" + strings.Join(pieces, "(.+?)") + "$")
}

var braces = regexp.MustCompile(`\{\}`)

func TestAdviceRunsAndGivesTheTrueAnswer(t *testing.T) {
	all := fixture.Load[answers](t)
	for _, a := range fixture.Sample(10, all.Advice) {
		for typeName, want := range a.Wants {
			t.Run(fmt.Sprintf("%.40s,%s", a.Mistake[1], typeName), func(t *testing.T) {
				t.Parallel()
				inputs := all.Operands[typeName]
				_, err := a.run(inputs, a.Mistake[0], a.Mistake[1])
				parts := matcher(a.Hint, braces).FindStringSubmatch(hintOf(err))
				if parts == nil {
					t.Fatalf("got %v\nwant the hint: %s", err, a.Hint)
				}
				if a.Mended == nil {
					return
				}
				var pairs []string
				for i, part := range parts {
					pairs = append(pairs, fmt.Sprintf("{%d}", i), part)
				}
				fill := strings.NewReplacer(pairs...)
				results, err := a.run(inputs, fill.Replace(a.Mended[0]), fill.Replace(a.Mended[1]))
				fixture.NoError(t, err)
				if diff := inputs.differences(want, results[0]); diff != "" {
					t.Errorf("%s (-want +got):\n%s", fill.Replace(a.Mended[1]), diff)
				}
			})
		}
	}
}

// neverShown has the starts of the hints that no known kernel gets.
var neverShown = []string{"give its variables their final types"}

var verb = regexp.MustCompile(`%(\[\d\])?[a-z]`)

func TestEveryHintHasACase(t *testing.T) {
	t.Parallel()
	all := fixture.Load[answers](t)
	var shown []string
	for _, a := range all.Advice {
		for typeName := range a.Wants {
			_, err := a.run(all.Operands[typeName], a.Mistake[0], a.Mistake[1])
			shown = append(shown, hintOf(err))
		}
	}
	for _, r := range remedies() {
		shown = append(shown, hintOf(r.mistake()))
	}
	for _, format := range slices.Concat(hintFormats(t, "check"), hintFormats(t, "syntax")) {
		isExempt := slices.ContainsFunc(neverShown, func(start string) bool { return strings.HasPrefix(format, start) })
		if !isExempt && !slices.ContainsFunc(shown, matcher(format, verb).MatchString) {
			t.Errorf("add a line to testdata/advice.py, and run testdata/generate.py, for the hint: %s", format)
		}
	}
}

// hintFormats returns the first operand of each Hintf in one of the compiler's packages.
func hintFormats(t *testing.T, name string) (formats []string) {
	t.Helper()
	constants := map[string]ast.Expr{}
	var operands []ast.Expr
	for _, path := range must(filepath.Glob("../../../codegen/internal/" + name + "/*.go")) {
		for node := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), path, nil, 0))) {
			switch node := node.(type) {
			case *ast.ValueSpec:
				if len(node.Values) == 1 {
					constants[node.Names[0].Name] = node.Values[0]
				}
			case *ast.CallExpr:
				if method, ok := node.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Hintf" {
					operands = append(operands, node.Args[0])
				}
			}
		}
	}
	var textOf func(ast.Expr) string
	textOf = func(expr ast.Expr) string {
		switch e := expr.(type) {
		case *ast.Ident:
			return textOf(constants[e.Name])
		case *ast.BinaryExpr:
			return textOf(e.X) + textOf(e.Y)
		case *ast.BasicLit:
			return must(strconv.Unquote(e.Value))
		}
		t.Fatalf("in package %s, the format of a Hintf is not made of literals and constants", name)
		return ""
	}
	for _, operand := range operands {
		formats = append(formats, textOf(operand))
	}
	if formats == nil {
		t.Fatalf("package %s has no hints", name)
	}
	return formats
}
