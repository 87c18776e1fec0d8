package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// This file lowers a fold with an operator, which is a kernel with 2k inputs and k outputs.

var readyOperators sync.Map

// readyOperator returns a function's own kernel.
func readyOperator(f *builtin.Function) *Kernel {
	k, ok := readyOperators.Load(f)
	if !ok {
		k, _ = Ready(f) // the table's, so it is right
		readyOperators.Store(f, k)
	}
	return k.(*Kernel)
}

// foldWith folds the k-tuples of terms, starting from initial unless that is nil. The
// outputs have the types in outs, where those are given.
func (c *checker) foldWith(m *method, use reductionUse, terms, initial []value, outs []dtype.Type) ([]value, error) {
	fold := &ir.Fold{Name: use.foldName, Scan: m.kind == Accumulate, Order: m.order, Results: m.op.Outputs}
	faults := len(c.program.Faults)
	if err := c.resolve(m.op, fold, m.op.startTypes(use.dtype, terms, outs), use.dtype != 0); err != nil {
		return nil, err
	}
	if c.method == nil {
		for i := range c.program.Faults[faults:] {
			c.program.Faults[faults+i].Span = use.Span // the operator's own text is not this body's
		}
	}
	var first []ir.Expr
	for i, v := range initial {
		c.checkInitial(v, fold.Types[i])
		first = append(first, c.term(v, fold.Types[i]))
	}

	folding, t := m.op.folding(), fold.Types[0]
	isSum := folding.Widens && folding.Identity == builtin.Zero
	fold.Narrow = isSum && isNarrowInteger(terms[0].DType) && (t == dtype.Int64 || t == dtype.Uint64)
	fromIdentity := m.kind == Reduce && initial == nil && folding.Identity != 0
	switch inexact := t.Kind() == dtype.Complex && folding.Identity == builtin.One; { // (inf+0j) * 1 is inf+nanj
	case fromIdentity && inexact:
		first = []ir.Expr{extreme(folding.Identity, t)}
	case fromIdentity:
		fold.Neutral = extreme(folding.Identity, t)
	case folding.Neutral != 0 && !inexact:
		fold.Neutral = extreme(folding.Neutral, t)
	}
	feed := &ir.Feed{Fold: fold, Where: use.where}
	results := make([]value, len(terms))
	for i, v := range terms {
		feed.Term, results[i] = append(feed.Term, c.term(v, fold.Types[i])), result(fold, i)
	}
	if isFloatProduct(m.op, t) {
		scaleProduct(fold)
		feed.Term, results[0] = scaledTerm(feed.Term[0]), unscaled(fold)
		if first != nil {
			first = scaledTerm(first[0])
		}
	}
	if first != nil {
		c.feed(use.Span, &ir.Feed{Fold: fold, Term: first, First: true})
	}
	c.feed(use.Span, feed)
	if m.kind == Reduce && initial == nil && !fromIdentity {
		ifEmpty := syntax.Problemf(use.Span, "%s of an empty array has no value", use.Text).Hintf("give it an initial value")
		results[0] = c.unlessEmpty(results[0], ifEmpty)
	}
	return results, nil
}

func isNarrowInteger(t dtype.Type) bool { return t.Kind() < dtype.Float && t.Size() <= 2 }

func (k *Kernel) folding() builtin.Folding {
	if k.ready == nil {
		return builtin.Folding{}
	}
	return k.ready.Folding()
}

// startTypes returns the types that the search for an accumulator's begins from, as NumPy has them.
func (k *Kernel) startTypes(asked dtype.Type, terms []value, outs []dtype.Type) []valueType {
	types := typesOf(terms)
	for i, t := range types {
		switch widens, kind := k.folding().Widens, t.DType.Kind(); {
		case asked != 0:
			types[i] = valueType{DType: asked}
		case k.ready != nil && k.ready.Params[0].Role == builtin.Truth:
			types[i] = strongBool
		case outs[i] != 0 && k.Args[k.Outputs[i]].Fixed == 0:
			types[i] = join(t, valueType{DType: outs[i]})
		case widens && kind == dtype.Unsigned:
			types[i] = valueType{DType: dtype.Uint64}
		case widens && kind < dtype.Float:
			types[i] = valueType{DType: dtype.Int64}
		}
	}
	return types
}

// resolve widens the types until the operator gives what it takes, and gives them to the fold.
func (c *checker) resolve(op *Kernel, fold *ir.Fold, types []valueType, fixed bool) error {
	inputs := op.required()
	fold.Operands = make([]int, len(op.Args))
	for {
		operands := make([]Operand, len(op.Args))
		for i := range op.Args {
			fold.Operands[i] = slices.Index(inputs, i)
			if fold.Operands[i] >= 0 {
				operands[i] = Operand(types[fold.Operands[i]%len(types)])
				operands[i].Weak = operands[i].Weak && !op.Args[i].Out
			}
		}
		program, err := op.Check(operands, Options{FastMath: c.FastMath, after: c.program})
		if err != nil {
			return err
		}
		settled := true
		for i, out := range op.Outputs {
			gives := valueType{DType: program.Args[out].Var.DType}
			if gives != types[i] && (fixed || !types[i].castsTo(gives.DType, dtype.Safe)) {
				return errUnfoldable(op, i, types, gives)
			}
			settled, types[i] = settled && gives == types[i], gives
		}
		if !settled {
			continue
		}
		for _, t := range types {
			fold.Types = append(fold.Types, t.DType)
		}
		fold.Operator, c.program.Faults = &program.Program, program.Faults
		c.program.Weight += program.Weight
		c.program.CUDA = cmp.Or(c.program.CUDA, program.CUDA)
		return nil
	}
}

func errUnfoldable(op *Kernel, i int, types []valueType, gives valueType) error {
	var names []string
	for _, t := range types {
		names = append(names, t.String())
	}
	return fmt.Errorf("%w: folding %s, the kernel gives %s for %q, which cannot stand for the %s that it took: "+
		"convert the operand, or set the result type",
		ErrType, strings.Join(names, ", "), gives, op.Args[op.Outputs[i]].Name, types[i])
}

// checkInitial refuses, as NumPy does, a weak value of a later kind that the accumulator cannot hold.
func (c *checker) checkInitial(v value, to dtype.Type) {
	switch {
	case !v.Weak || to == dtype.Bool || v.castsTo(to, dtype.Safe):
	case v.DType.Kind() == dtype.Complex:
		panic(syntax.Problemf(v.at, "a reduction in %s cannot start from a complex number", to).Because(ErrType))
	case v.isConst():
		if x, _ := scalar.From(v.float); !x.Fits(to) {
			panic(OutOfRange(v.at, fmt.Sprint(v.float), to).Because(ErrType))
		}
	case v.weakArg > 0 && c.conditional == 0:
		c.program.Limits = append(c.program.Limits, Limit{Arg: v.weakArg - 1, Type: to, At: v.at})
	}
}

// term converts a value for an accumulator. As in NumPy, any conversion is allowed.
func (c *checker) term(v value, to dtype.Type) ir.Expr {
	if v.Weak && v.isInteger() || v.DType == to {
		return c.convert(v, valueType{DType: to}).expr
	}
	return c.cast(v, to).expr
}

var floatExtremes = map[builtin.Extreme]float64{
	builtin.MinusZero: math.Copysign(0, -1), builtin.Lowest: math.Inf(-1), builtin.Highest: math.Inf(1),
}

func extreme(which builtin.Extreme, t dtype.Type) *ir.Const {
	x := &ir.Const{Typed: typed(t)}
	switch isFloat := t.Kind() >= dtype.Float; {
	case which == builtin.One || t == dtype.Bool && (which == builtin.AllBits || which == builtin.Highest):
		x.Int, x.Float = 1, 1
	case which == builtin.Zero || t == dtype.Bool:
	case isFloat:
		x.Float = floatExtremes[which]
		x.Imag = x.Float
	case which != builtin.MinusZero:
		low, high := integerRange(t)
		if which == builtin.Lowest {
			high = low
		} else if which == builtin.AllBits && low.Sign() < 0 {
			high.SetInt64(-1)
		}
		return constant(intConst(high, syntax.Span{}), t).(*ir.Const)
	}
	return x
}

func (c *checker) feed(at syntax.Span, feed *ir.Feed) {
	c.folds[feed.Fold] = at
	c.program.Weight++
	if c.Gufunc {
		c.along.feeds = append(c.along.feeds, feed)
	} else {
		c.block.Add(feed)
	}
}

func result(fold *ir.Fold, part int) value {
	t := fold.Types[part]
	return value{valueType: valueType{DType: t}, expr: &ir.Result{Typed: typed(t), Fold: fold, Part: part}}
}

// unlessEmpty makes it an error to need v of an empty array: of the call if v is always
// needed, and otherwise a fault.
func (c *checker) unlessEmpty(v value, problem syntax.Problem) value {
	if c.Gufunc {
		for _, axis := range c.along.axes {
			c.ensureOrFault(problem, zero, zero, c.along.shape[axis].Shift(-1))
		}
		return v
	}
	if c.conditional == 0 {
		c.program.IfEmpty = cmp.Or(c.program.IfEmpty, &problem)
		return v
	}
	n, t := c.program.Core.Length, typed(dtype.Int64)
	guard := &ir.Guard{Typed: t, X: n, Min: &ir.Const{Typed: t, Int: 1}, Max: n, Fault: c.fault(problem)}
	return after([]*ir.Assign{{Var: &ir.Var{Typed: t, Name: "t"}, X: guard}}, v)
}

func maskNeedsInitial(name syntax.Name) syntax.Problem {
	return syntax.Problemf(name.Span, "%s has no identity, so with a mask it needs an initial value", name.Text).
		Because(ErrArgs)
}

func (c *checker) schedule() {
	schedule, excess := passes.Of(&c.program.Program)
	c.program.Passes = schedule
	if excess != nil {
		panic(syntax.Problemf(c.folds[excess],
			"this is past the limit of %d reductions and scans that each wait for the one before", passes.MaxSteps).
			Because(ErrTooManySteps))
	}
}
