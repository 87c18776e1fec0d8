package check

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// choosePath decides how a kernel with core dimensions is lowered. If all its arrays have one
// shape, and the body takes them only whole, then they are rows: the body is that of one
// element, and package passes finds the fastest way along them. Any other is a gufunc.
func (k *Kernel) choosePath() {
	isRow := len(k.Dims) > 0 && slices.ContainsFunc(k.Args, func(arg Arg) bool { return arg.In && arg.Array }) &&
		!slices.ContainsFunc(k.Args, func(arg Arg) bool { return arg.Array && !slices.Equal(arg.Dims, k.Dims) })
	loops := 0
	syntax.Visitor{
		Expr:   func(e syntax.Expr) { isRow = isRow && k.suitsRows(e, loops > 0) },
		Update: func(*syntax.Name) { isRow = false },
		Loop: func(_ *syntax.For, visit func()) {
			loops++
			visit()
			loops--
		},
	}.Walk(k.body.Stmts)
	for _, call := range k.body.Inlined {
		syntax.Visitor{Update: func(*syntax.Name) { isRow = false }}.Walk(call.Body)
	}
	k.Gufunc = !isRow
	if isRow {
		k.RowDim = strings.Join(k.Dims, ",")
	}
}

func (k *Kernel) suitsRows(expr syntax.Expr, inLoop bool) bool {
	flattened := len(k.Dims) > 1 // the row then hides the axes
	switch e := expr.(type) {
	case *syntax.Index, *syntax.List:
		return false
	case *syntax.Name:
		return !flattened || !slices.Contains(k.Dims, e.Text)
	case *syntax.Chain:
		return !flattened && !inLoop || !slices.ContainsFunc(e.Ops, func(op syntax.Operator) bool { return op.Text == "@" })
	case *syntax.Call:
		r := reductionOf(e)
		has := func(name string) bool {
			return slices.ContainsFunc(e.Keywords, func(keyword *syntax.Name) bool { return keyword.Text == name })
		}
		switch {
		case r == nil:
			return arrayFunctionOf(e) == nil && outerOf(e) == nil && (!flattened || !isMember(e))
		case has("keepdims") || inLoop && r.Kind != builtin.Length:
			return false
		}
		overAllAxes := !has("axis") && len(e.Args)-len(e.Keywords) == 1
		return !flattened || overAllAxes && r.Kind != builtin.Scan && r.Kind != builtin.Length
	}
	return true
}

// These are the causes of problems that a body has as rows, and may not have if it is a gufunc.
var (
	errNeedsMemory = errors.New("the body needs its arrays in memory")
	errNeedsAxes   = errors.New("the body needs its axes apart")
)

// lowerUntyped checks what does not depend on the operands. It corrects choosePath, which sees only the syntax.
func (k *Kernel) lowerUntyped() (*Program, error) {
	operands := make([]Operand, len(k.Args))
	lower := func() (*Program, error) {
		if !k.Gufunc {
			return k.lower(operands, Options{}, nil, forced{})
		}
		lowerWith := func(options Options) (*Program, error) { return k.lower(operands, options, nil, forced{}) }
		ways, err := lowerBothWays(Options{}, lowerWith, false)
		return cmp.Or(ways.Stored, ways.Lazy), err
	}
	p, asRows := lower()
	problem, _ := errors.AsType[*syntax.Error](asRows)
	needsGufunc := problem != nil && (errors.Is(problem.Cause, errNeedsMemory) || errors.Is(problem.Cause, errNeedsAxes))
	if !k.Rowwise() || !needsGufunc {
		return p, asRows
	}
	k.RowDim, k.Gufunc = "", true
	p, err := lower()
	if err != nil && errors.Is(problem.Cause, errNeedsMemory) {
		return nil, asRows // which names the cause
	}
	return p, err
}
