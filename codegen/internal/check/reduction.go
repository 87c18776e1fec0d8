package check

import (
	"cmp"
	"math/big"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// reductionUse is one use of a reduction, with its operands checked.
type reductionUse struct {
	syntax.Name        // as the user wrote it, over the whole call
	foldName    string // see ir.Fold.Name

	x       value
	dtype   dtype.Type // to compute in, if set
	out     dtype.Type // of a given output, which widens the computation
	initial *value
	ddof    *value
	where   ir.Expr
	masked  bool // the user gave where, which may also have guards

	// In a gufunc.
	mask     value
	axis     syntax.Expr
	axes     []int // in place of axis
	keepDims bool
}

// forPart returns the use for one of several folds that a reduction is made of.
func (use reductionUse) forPart(part string) reductionUse {
	use.foldName += "_" + part
	return use
}

// foldName joins a reduction's name to that of the first variable in its operand.
func (c *checker) foldName(reduction string, operand syntax.Expr) string {
	var first string
	syntax.Visitor{Read: func(name *syntax.Name, _ *syntax.Assign) {
		if _, isVariable := c.env.get(name.Text); isVariable && first == "" {
			first = "_" + name.Text
		}
	}}.WalkExpr(operand)
	return reduction + first
}

// reductionOf returns the reduction that a call is of, or nil. With two operands and no
// named one, min and max are minimum and maximum.
func reductionOf(call *syntax.Call) *builtin.Reduction {
	if builtin.Named(call.Func.Text) != nil && !call.Method && call.Keywords == nil && len(call.Args) != 1 {
		return nil
	}
	return builtin.ReductionNamed(call.Func.Text)
}

// refuseAxisAsNumber refuses max(x, -1), which is a reduction in NumPy and would be maximum here.
func (c *checker) refuseAxisAsNumber(f *builtin.Function, call *syntax.Call, args []value) {
	name := call.Func.Text
	if builtin.ReductionNamed(name) == nil || args[0].extent == single || !isIntegerLiteral(call.Args[1]) {
		return
	}
	rank := int64(len(args[0].shape))
	if !c.Gufunc {
		rank = int64(len(c.Dims))
	}
	if axis := args[1].integer; axis.IsInt64() && -rank <= axis.Int64() && axis.Int64() < rank {
		x := c.textOf(call.Args[0])
		if len(x) > 40 || strings.Contains(x, "\n") {
			x = "..."
		}
		panic(syntax.Problemf(args[1].at, "%d could be an axis of the array, or a number to compare its elements with", axis).
			Hintf("write %s(%s, axis=%d) for the axis, or %s(%[2]s, %[3]d) for the number", name, x, axis, f.Name))
	}
}

func isIntegerLiteral(e syntax.Expr) bool {
	if signed, ok := e.(*syntax.Unary); ok && (signed.Op.Text == "-" || signed.Op.Text == "+") {
		e = signed.X
	}
	number, ok := e.(*syntax.Number)
	return ok && number.Int != nil
}

func (c *checker) reduction(r *builtin.Reduction, call *syntax.Call) value {
	use := reductionUse{Name: syntax.Name{Span: call.Span, Text: r.Name}}
	args := match(r.Params, call)
	use.foldName = c.foldName(r.Name, args[0])
	if c.Gufunc && r.Kind == builtin.Dot {
		a, b := c.expr(args[0]), c.expr(args[1])
		if len(b.shape) > 2 {
			panic(syntax.Problemf(b.at, "dot takes a second operand of at most 2 axes").Hintf("@ multiplies stacks of matrices"))
		}
		return c.matmul(syntax.Operator(use.Name), call.Span, use.foldName, a, b)
	}
	for i, arg := range args {
		if arg != nil && (!isNone(arg) || r.Params[i].Default == "") {
			c.reductionOperand(&use, r.Params[i].Name, arg)
		}
	}
	if c.Gufunc {
		return c.reduceAlong(r, use)
	}
	v := c.reduce(r, use)
	c.widest = single
	if r.Kind == builtin.Scan {
		c.widest = array
	}
	return v
}

func (c *checker) reductionOperand(use *reductionUse, param string, arg syntax.Expr) {
	switch param {
	case "x", "a":
		use.x = c.expr(arg)
		c.needArray(use.x, use.Text)
	case "b":
		b := c.expr(arg)
		c.needArray(b, use.Text)
		use.x = c.applyNamed("multiply", use.Span, use.x, b)
	case "keepdims":
		keep := c.expr(arg)
		if keep.integer == nil {
			panic(syntax.Problemf(arg.Pos(), "keepdims must be true or false"))
		}
		use.keepDims = keep.integer.Sign() != 0
	case "axis":
		use.axis = arg
		if c.Gufunc {
			return
		}
		if n := c.expr(arg).integer; n == nil || n.Sign() != 0 && n.Cmp(big.NewInt(-1)) != 0 {
			panic(syntax.Problemf(arg.Pos(), "an array in a body has one axis, which is 0 or -1").
				Hintf("leave it out: the call's axis option says which of the operand's axes that is"))
		}
	case "dtype":
		use.dtype = c.typeOperand(arg)
		if use.dtype == 0 {
			use.x = c.convert(use.x, valueType{})
		}
	case "initial":
		use.initial = new(c.single(arg, param, "reduce it first"))
	case "ddof":
		use.ddof = new(c.single(arg, param, "reduce it first"))
	case "where":
		use.mask = c.expr(arg)
		use.where, use.masked = c.truth(use.mask), true
	}
}

// matmul checks a @ b.
func (c *checker) matmul(op syntax.Operator, at syntax.Span, foldName string, a, b value) value {
	if !c.HasCore() {
		panic(syntax.Problemf(op.Span, "@ multiplies arrays, and an elementwise argument is one number").
			Hintf(`write *, or declare a core dimension, as in "a[n], b[n] -> out"`))
	}
	c.needArray(a, op.Text)
	c.needArray(b, op.Text)
	use := reductionUse{Name: syntax.Name{Span: at, Text: op.Text}, foldName: foldName}
	if c.Gufunc {
		v := c.product(use, a, b)
		v.at = at
		return v
	}
	use.x = c.applyNamed("multiply", at, a, b)
	v := c.reduce(builtin.ReductionNamed("dot"), use)
	v.at = at
	return v
}

// skipIfUnreached keeps operands that can fault from being evaluated on the side of a choice
// that is not taken. Any others are, so that their reduction need not wait for the condition.
func (c *checker) skipIfUnreached(use *reductionUse) {
	if len(c.guards) == 0 || c.Gufunc || !use.canFault() {
		return
	}
	reached := &ir.Logic{Typed: typed(dtype.Bool), And: true, Args: append([]ir.Expr{}, c.guards...)}
	if use.initial != nil && use.initial.known() && !use.initial.isConst() {
		t := typed(use.initial.DType)
		use.initial.expr = &ir.Select{Typed: t, Cond: reached, Then: use.initial.expr, Else: &ir.Const{Typed: t}}
	}
	if use.where != nil {
		reached = &ir.Logic{Typed: typed(dtype.Bool), And: true, Args: []ir.Expr{reached, use.where}}
	}
	use.where = reached
}

func (use *reductionUse) canFault() bool {
	return canFault(use.x.expr) || canFault(use.where) || use.initial != nil && canFault(use.initial.expr)
}

func canFault(x ir.Expr) (found bool) {
	ir.InspectExpr(x, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Guard, *ir.Exact:
			found = true
		case *element:
			found = found || x.faults
		}
		return !found
	})
	return found
}

// reduce computes a reduction whose operands are checked.
func (c *checker) reduce(r *builtin.Reduction, use reductionUse) value {
	if r.Kind == builtin.Length {
		return c.length()
	}
	c.program.reductions++
	c.skipIfUnreached(&use)
	if use.x.known() {
		use.x = c.convert(use.x, valueType{DType: use.x.DType}) // an array is never weak
	}
	f := builtin.Named(r.Of)
	if use.masked && use.initial == nil && f.Folding().Identity == 0 {
		panic(maskNeedsInitial(use.Name))
	}
	if !use.x.known() {
		return value{expr: &ir.Var{}}
	}
	switch r.Kind {
	case builtin.ArgExtreme:
		return c.argReduce(f, use)
	case builtin.Mean:
		return c.mean(use)
	case builtin.Variance:
		return c.variance(use)
	case builtin.Deviation:
		return c.applyNamed("sqrt", use.Span, c.variance(use))
	case builtin.Dot:
		use.dtype = use.x.DType
	}
	total := c.foldFunction(f, r.Kind == builtin.Scan, use)
	total.mayBeUniform = traitsOf(f, []value{use.x}).mayBeUniform
	return total
}

// foldFunction reduces or scans with a function of the table.
func (c *checker) foldFunction(f *builtin.Function, scan bool, use reductionUse) value {
	m := method{kind: Reduce, op: readyOperator(f), order: ir.AnyOrder}
	if scan {
		m.kind = Accumulate
	}
	if !f.Folding().Reorderable {
		m.order = ir.FromLeft
	}
	var initial []value
	if use.initial != nil {
		initial = []value{*use.initial}
	}
	results, err := c.foldWith(&m, use, []value{use.x}, initial, []dtype.Type{use.out})
	if err != nil {
		panic(syntax.Problemf(use.Span, "%s cannot be computed in %s", use.Text, cmp.Or(use.dtype, use.x.DType)).
			Because(ErrType))
	}
	return results[0]
}

func (c *checker) argReduce(f *builtin.Function, use reductionUse) value {
	fold := &ir.Fold{Name: use.foldName, Kind: ir.ArgMax, Types: []dtype.Type{use.x.DType, dtype.Int64}}
	fold.Neutral = extreme(f.Folding().Neutral, use.x.DType)
	if f.Name == "minimum" {
		fold.Kind = ir.ArgMin
	}
	c.feed(use.Span, &ir.Feed{Fold: fold, Term: []ir.Expr{use.x.expr, c.position()}, Where: use.where})
	ifEmpty := syntax.Problemf(use.Span, "%s of an empty array has no value", use.Text)
	return c.unlessEmpty(result(fold, ir.ArgIndex), ifEmpty)
}

// meanType returns the type that NumPy's mean and var compute in.
func meanType(use reductionUse) dtype.Type {
	t := use.x.DType
	if t.Kind() < dtype.Float {
		t = dtype.Float64
	}
	return cmp.Or(use.dtype, dtype.Promote(t, cmp.Or(use.out, t)))
}

func (c *checker) mean(use reductionUse) value {
	t := meanType(use)
	use.dtype = t
	if t == dtype.Float64 && isNarrowInteger(use.x.DType) {
		use.dtype = dtype.Int64 // which gives the same sum, and converting each term is slow
	}
	sum := c.foldFunction(builtin.Named("add"), false, use.forPart("sum"))
	v := c.applyNamed("divide", use.Span, sum, c.count(use))
	if v.DType != t {
		return c.cast(v, t)
	}
	return v
}

// count returns how many elements a reduction takes in.
func (c *checker) count(use reductionUse) value {
	if !use.masked {
		return c.length()
	}
	ofMask := reductionUse{Name: use.Name, foldName: use.foldName, x: value{valueType: strongBool, expr: use.where}}
	n := c.foldFunction(builtin.Named("add"), false, ofMask.forPart("count"))
	n.Weak, n.limit = true, maxElements
	return n
}

func (c *checker) variance(use reductionUse) value {
	t := meanType(use)
	if t.Kind() < dtype.Float {
		panic(syntax.Problemf(use.Span, "%s cannot be computed in %s", use.Text, t).
			Hintf("it needs a float type").Because(ErrType))
	}
	parts := []string{"real"}
	if use.x.DType.Kind() == dtype.Complex {
		parts = append(parts, "imag")
	}
	var squares value
	for i, part := range parts {
		x := c.load(c.applyNamed(part, use.Span, use.x), valueType{DType: t.Real()}, true)
		name := use.forPart("moments")
		if len(parts) > 1 {
			name = name.forPart(part)
		}
		fold := &ir.Fold{Name: name.foldName, Kind: ir.Moments, Types: []dtype.Type{x.DType, x.DType, x.DType, x.DType}}
		c.feed(use.Span, &ir.Feed{Fold: fold, Term: []ir.Expr{x.expr}, Where: use.where})
		if i == 0 {
			squares = result(fold, ir.MomentsSquares)
		} else {
			squares = c.applyNamed("add", use.Span, squares, result(fold, ir.MomentsSquares))
		}
	}
	freedom := c.count(use)
	if use.ddof != nil {
		if !use.ddof.known() {
			return c.convert(squares, valueType{})
		}
		if use.ddof.DType.Kind() == dtype.Complex {
			panic(syntax.Problemf(use.ddof.at, "ddof must be a real number").Because(ErrType))
		}
		freedom = c.applyNamed("subtract", use.Span, freedom, c.convert(*use.ddof, weakFloat))
		freedom = c.applyNamed("maximum", use.Span, freedom, floatConst(0, use.Span))
	}
	return c.applyNamed("divide", use.Span, squares, freedom)
}
