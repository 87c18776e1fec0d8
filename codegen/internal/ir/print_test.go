package ir_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var (
	f16, f32  = check.Operand{DType: dtype.Float16}, check.Operand{DType: dtype.Float32}
	i32, c64  = check.Operand{DType: dtype.Int32}, check.Operand{DType: dtype.Complex64}
	weakInt   = check.Operand{DType: dtype.Int64, Weak: true}
	allocated = check.Operand{}
)

type example struct {
	name            string
	signature, body string
	cuda            bool
	fold            check.Method
	operands        []check.Operand
	options         check.Options
}

var examples = []example{
	{
		name: "elementwise", signature: "a, b, k -> out",
		body:     "out = 0 < a*2 < b || k*k > index(0) ? float16(exp(a)) : a**b",
		operands: []check.Operand{f16, i32, weakInt, allocated}, options: check.Options{Masked: true},
	},
	{
		name: "fast_math", signature: "a, b -> out", body: "out = a*b + 2j",
		operands: []check.Operand{c64, c64, allocated}, options: check.Options{FastMath: true},
	},
	{
		name: "loop", signature: "n -> steps",
		body: `assert n > 0
			steps = int32(0)
			for i := range n {
				if i % 2 == 0 { continue }
				if steps > 100 { break }
				steps += 2**(n - i)
			}`,
		operands: []check.Operand{i32, allocated},
	},
	{
		name: "softmax", signature: "x[n] -> y[n]", body: "w = exp(x - max(x)); y = w / sum(w)",
		operands: []check.Operand{f32, allocated},
	},
	{
		name: "row_folds", signature: "x[n] -> best, spread, low, running[n]",
		body:     "best = argmax(x); spread = std(x); low = min(x, where=x > 0, initial=1); running = cumprod(x)",
		operands: []check.Operand{f32, allocated, allocated, allocated, allocated},
	},
	{
		name: "matvec", signature: "a[m,n], x[n] -> y[m]", body: "y = a @ x",
		operands: []check.Operand{f32, f32, allocated},
	},
	{
		name: "gather", signature: "x[n], at -> y[n]",
		body:     "for i := n - 1; i >= 0; i-- { if x[i] > 0 { y[i] = x[at] + x[i // 2] * i } }; y[:at] += x[1:]",
		operands: []check.Operand{f32, i32, allocated},
	},
	{
		name: "ranks", signature: "x[n] -> y[n]", body: "y = searchsorted(sort(x), x)",
		operands: []check.Operand{f32, allocated}, options: check.Options{Storage: check.ForStages},
	},
	{
		name: "cuda_reduceat", signature: "T a, T b -> T out", body: "T larger = a > b ? a : b;\nout = larger;",
		cuda: true, fold: check.ReduceAt, operands: []check.Operand{f32, i32, allocated},
	},
}

func (e example) program(t *testing.T) *ir.Program {
	t.Helper()
	build := check.New
	if e.cuda {
		build = func(signature, body string) (*check.Kernel, error) { return check.NewCUDA(signature, body, "") }
	}
	k, err := build(e.signature, e.body)
	fixture.NoError(t, err)
	if e.fold != 0 {
		k, err = k.Fold(e.fold, true)
		fixture.NoError(t, err)
	}
	p, err := k.Check(e.operands, e.options)
	fixture.NoError(t, err)
	return &p.Program
}

func TestPrinting(t *testing.T) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			fixture.Golden(t, filepath.Join("testdata", e.name+".ir"), e.program(t).String())
		})
	}
}

// A new type of node fails this until an example has one, and then until the printer knows it.
func TestEveryTypeOfNodeIsPrinted(t *testing.T) {
	printed := map[string]bool{}
	note := func(node any) bool {
		printed[reflect.TypeOf(node).Elem().Name()] = true
		return true
	}
	programs := []*ir.Program{fetchingStage()}
	for _, e := range examples {
		programs = append(programs, e.program(t))
	}
	for _, p := range programs {
		if text := p.String(); strings.Contains(text, "<unknown") {
			t.Errorf("a program has a node that the printer does not know:\n%s", text)
		}
		bodies := []*ir.Block{p.Body}
		for i := 0; i < len(bodies); i++ {
			ir.Inspect(bodies[i], func(x ir.Expr) bool { return note(x) })
			ir.Walk(bodies[i], func(s ir.Stmt) bool {
				if feed, ok := s.(*ir.Feed); ok && feed.Fold.Operator != nil {
					bodies = append(bodies, feed.Fold.Operator.Body)
				}
				return note(s)
			})
		}
	}
	if diff := cmp.Diff(nodeTypes(t), printed); diff != "" {
		t.Errorf("types of node (-declared +in the examples):\n%s", diff)
	}
}

// fetchingStage has the node that only a stage has.
func fetchingStage() *ir.Program {
	address := &ir.Var{Typed: ir.Typed{DType: dtype.Uint64}, Name: "x"}
	out := &ir.Var{Typed: ir.Typed{DType: dtype.Float32}, Name: "out"}
	first := &ir.Fetch{Typed: out.Typed, Pointer: address, Offset: &ir.Const{Typed: ir.Typed{DType: dtype.Int32}}}
	return &ir.Program{
		Args: []ir.Arg{{Var: address, In: true, Pointer: true}, {Var: out, Out: true}},
		Body: &ir.Block{Stmts: []ir.Stmt{&ir.Assign{Var: out, X: first}}},
	}
}

// nodeTypes reads the package for the structs that embed Typed, and those that have the method stmt.
func nodeTypes(t *testing.T) map[string]bool {
	t.Helper()
	paths, err := filepath.Glob("*.go")
	fixture.NoError(t, err)
	embedsTyped := func(f *ast.Field) bool {
		name, ok := f.Type.(*ast.Ident)
		return ok && f.Names == nil && name.Name == "Typed"
	}
	types := map[string]bool{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		fixture.NoError(t, err)
		for node := range ast.Preorder(file) {
			switch n := node.(type) {
			case *ast.TypeSpec:
				if s, ok := n.Type.(*ast.StructType); ok && slices.ContainsFunc(s.Fields.List, embedsTyped) {
					types[n.Name.Name] = true
				}
			case *ast.FuncDecl:
				if n.Name.Name == "stmt" && n.Type.Params.NumFields() == 0 {
					types[n.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name] = true
				}
			}
		}
	}
	return types
}

func TestCostlyOperations(t *testing.T) {
	for _, c := range []struct {
		name string
		t    dtype.Type
		want bool
	}{
		{"exp", dtype.Float32, true},
		{"multiply", dtype.Float32, false},
		{"multiply", dtype.Complex64, true},
		{"absolute", dtype.Float64, false},
		{"absolute", dtype.Complex128, true},
		{"power", dtype.Int32, false},
		{"isnan", dtype.Float32, false},
	} {
		x := &ir.Var{Typed: ir.Typed{DType: c.t}}
		args := slices.Repeat([]ir.Expr{x}, len(builtin.Named(c.name).Params))
		if got := ir.Call(c.name, args...).IsCostly(); got != c.want {
			t.Errorf("%s of %s: IsCostly() = %t, want %t", c.name, c.t, got, c.want)
		}
	}
}
