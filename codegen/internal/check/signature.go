package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/formula"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file has the sizes that a signature declares, which may be arithmetic on its dimensions and its scalar inputs.

// findDims finds the names of the core dimensions.
func (k *Kernel) findDims(sig syntax.Signature) (hasArrays bool, err error) {
	defer sig.Catch(&err)
	decls := slices.Concat(sig.Left, sig.Right)
	for _, decl := range decls {
		hasArrays = hasArrays || decl.Dims != nil
		if len(decl.Dims) > maxRank {
			panic(syntax.Problemf(decl.Dims[maxRank].Span,
				"this is past the limit of %d core dimensions for an argument", maxRank))
		}
		for _, size := range decl.Dims {
			size.Leaves(func(leaf *syntax.Size) { k.addDim(leaf, sig) })
		}
	}
	for _, decl := range decls {
		if slices.Contains(k.Dims, decl.Name.Text) {
			panic(syntax.Problemf(decl.Name.Span, "%q names both an argument and a core dimension", decl.Name.Text))
		}
		for _, size := range decl.Dims {
			checkSize(size)
		}
	}
	return hasArrays, nil
}

func (k *Kernel) addDim(leaf *syntax.Size, sig syntax.Signature) {
	switch {
	case leaf.IsNumber():
		if size, err := strconv.ParseInt(leaf.Text, 10, 64); err != nil || size > ir.MaxSize {
			panic(syntax.Problemf(leaf.Span, "a fixed size is written in decimal digits, and is at most 2**46"))
		}
	case slices.Contains(k.Dims, leaf.Text) || isScalarInput(leaf.Text, sig):
	case len(k.Dims) == syntax.MaxDims:
		panic(syntax.Problemf(leaf.Span, "this is past the limit of %d named core dimensions", syntax.MaxDims))
	default:
		k.Dims = append(k.Dims, leaf.Text)
	}
}

// isScalarInput reports whether a signature declares a name with no core, and only before its arrow.
func isScalarInput(name string, sig syntax.Signature) bool {
	isNamed := func(decl syntax.Decl) bool { return decl.Name.Text == name }
	i := slices.IndexFunc(sig.Left, isNamed)
	return sig.Arrow && i >= 0 && sig.Left[i].Dims == nil && !slices.ContainsFunc(sig.Right, isNamed)
}

// markSizes notes how the arguments' sizes use each name.
func (k *Kernel) markSizes() {
	var inInputs, inOutputs ir.DimSet
	for i := range k.Args {
		arg := &k.Args[i]
		for _, size := range arg.sizes {
			arg.Computed = append(arg.Computed, size.Op != "" || k.argIndex(size.Text) >= 0)
			size.Leaves(func(leaf *syntax.Size) {
				switch dim, scalar := slices.Index(k.Dims, leaf.Text), k.argIndex(leaf.Text); {
				case scalar >= 0:
					k.Args[scalar].IsSize = true
				case dim >= 0 && arg.In:
					inInputs = inInputs.With(dim)
				case dim >= 0:
					inOutputs = inOutputs.With(dim)
				}
			})
		}
	}
	k.outputDims = inOutputs &^ inInputs
}

// sizeReader turns a signature's sizes into symbols.
type sizeReader struct {
	prover *prove.Prover
	at     syntax.Span // to blame for a size that is too long
	named  func(name string) ir.Affine
	// require is told of an integer that must be at least some number, and of the size that asks that.
	require func(size *syntax.Size, a ir.Affine, least int64)
}

func (r sizeReader) size(size *syntax.Size) ir.Affine {
	a := r.read(size)
	if size.Op != "" {
		r.require(size, a, 0)
	}
	return a
}

func (r sizeReader) read(size *syntax.Size) ir.Affine {
	switch {
	case size.IsNumber():
		n, _ := strconv.ParseInt(size.Text, 10, 64) // which addDim has checked
		return ir.Fixed(n)
	case size.Op == "":
		return r.named(size.Text)
	}
	a, ok := r.apply(size, r.read(size.A), r.read(size.B))
	if !ok || !a.Modest() || a.Size() > maxSymbols {
		panic(syntax.Problemf(r.at,
			"the size %s is past the limit of %d terms, or has a factor above %d", size.Text, maxSymbols, ir.MaxTimes))
	}
	return a
}

func (r sizeReader) apply(size *syntax.Size, a, b ir.Affine) (_ ir.Affine, ok bool) {
	switch size.Op {
	case "+":
		return a.Plus(b), true
	case "-":
		return a.Minus(b), true
	case "min":
		return r.prover.Min(a, b), true
	case "max":
		return r.prover.Max(a, b), true
	case "*":
		if !prove.CanMultiply(a, b) {
			return zero, false
		}
		return r.prover.Product(a, b), true
	}
	r.require(size.B, b, 1)
	switch {
	case size.Op == "%":
		return r.prover.Remainder(a, b), true
	case b.IsConst() && b.Const > 0:
		return r.prover.Quotient(a, b.Const), true // as a body's is
	}
	return r.prover.Divide(a, b), true
}

// checkSize refuses one that no call could make right.
func checkSize(size *syntax.Size) {
	var prover prove.Prover
	symbols := map[string]ir.Affine{}
	named := func(name string) ir.Affine {
		if _, isKnown := symbols[name]; !isKnown {
			symbols[name] = prover.Symbol(ir.Dimension, name, zero, zero).Affine()
		}
		return symbols[name]
	}
	sizeReader{&prover, size.Span, named, func(part *syntax.Size, a ir.Affine, least int64) {
		if prover.Less(a, ir.Fixed(least)) {
			panic(syntax.Problemf(part.Span, "this must be at least %d, and never is", least))
		}
	}}.size(size)
}

// declaredShape returns that of an argument's core, and has the host check its sizes.
func (c *checker) declaredShape(arg Arg) (s shape) {
	reader := sizeReader{&c.prover, syntax.Nowhere, c.sizeNamed, func(part *syntax.Size, a ir.Affine, least int64) {
		problem := syntax.Problemf(syntax.Nowhere, "%q is declared %[1]s[%s], so %s must be at least %d, but it is %s",
			arg.Name, strings.Join(arg.Dims, ","), part.Text, least, firstDetail)
		c.declare(a.Shift(-least), a, problem)
	}}
	for _, size := range arg.sizes {
		s = append(s, reader.size(size))
	}
	return s
}

// declare has the host see to it that an integer is not negative.
func (c *checker) declare(holds, detail ir.Affine, problem syntax.Problem) {
	need := Need{Holds: holds, Details: [2]ir.Affine{detail}, Problem: worded(problem)}
	c.program.Declared = append(c.program.Declared, need)
	c.prover.Assume(holds)
}

// sizeNamed returns what a name in a signature's size stands for.
func (c *checker) sizeNamed(name string) ir.Affine {
	if dim := slices.Index(c.Dims, name); dim >= 0 {
		return c.sizes.of(dim)
	}
	return c.parameter(c.operandFormulas[c.argIndex(name)]).Affine()
}

// isKnownInteger reports whether operand i, which has the type t, is an integer that the host has.
func (o Options) isKnownInteger(i int, t valueType) bool {
	return t.isInteger() && (t.Weak || o.Scalars>>i&1 != 0)
}

// declareScalars gives a formula to each operand that the host knows. One that the signature
// uses as a size must be as a dimension is.
func (c *checker) declareScalars(operands []Operand) {
	c.operandFormulas = make([]*formula.Formula, len(c.Args))
	for i, arg := range c.Args {
		given := valueType(operands[i])
		if arg.IsSize && !given.known() {
			given = weakInt
		}
		if !c.isKnownInteger(i, given) || arg.Array || arg.Out {
			continue
		}
		c.operandFormulas[i] = formula.Operand(i, given.DType)
		if arg.IsSize {
			size := c.sizeNamed(arg.Name)
			problem := syntax.Problemf(syntax.Nowhere, "argument %q is a size, so it must be from 0 to 2**46", arg.Name)
			c.declare(size, zero, problem)
			c.declare(ir.Fixed(ir.MaxSize).Minus(size), zero, problem)
		}
	}
}

// knownToHost returns an input's value, as a symbol if it is weak and a size in the signature.
func (c *checker) knownToHost(i int, v value) value {
	if !c.Gufunc || c.operandFormulas[i] == nil {
		return v
	}
	c.formulas[c.program.Args[i].Var] = c.operandFormulas[i]
	if arg := c.Args[i]; arg.IsSize && arg.Fixed == 0 && arg.TypeVar == "" && v.valueType == weakInt {
		return integer(c.sizeNamed(arg.Name), v.at)
	}
	return v
}
