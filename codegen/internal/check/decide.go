package check

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// In a function, a condition on constants and static values is decided while checking, and only the side that it takes
// is checked. This file has what such a condition can ask.

// decided returns the truth of such a condition.
func (c *checker) decided(cond value) (truth, isDecided bool) {
	return cond.number() != 0, c.inFunction() && cond.isConst()
}

// describes reports whether a call is x.ndim, x.dtype or t.kind.
func describes(call *syntax.Call) bool {
	return call.Method && slices.Contains([]string{"ndim", "dtype", "kind"}, call.Func.Text)
}

// kindLetters are NumPy's.
var kindLetters = map[dtype.Kind]string{
	dtype.Bool.Kind(): "b", dtype.Signed: "i", dtype.Unsigned: "u", dtype.Float: "f", dtype.Complex: "c",
}

func (c *checker) description(call *syntax.Call) value {
	defer func() { c.widest = single }()
	if call.Func.Text == "kind" {
		t, isType := c.operand(call.Args[0]).option.(*staticType)
		switch {
		case !isType:
			panic(syntax.Problemf(call.Func.Span, "only a type has a kind").Hintf("write x.dtype.kind"))
		case t.Type == 0:
			return static(&unknownWord{call.Span})
		}
		return static(&syntax.String{Span: call.Span, Text: kindLetters[t.Kind()]})
	}
	v := c.operand(call.Args[0])
	if tuple, isList := v.option.(*syntax.List); isList && tuple.Tuple && call.Func.Text == "ndim" {
		return intConst(big.NewInt(1), call.Span) // as NumPy's ndim has it, which tells several axes from one
	}
	v = c.asValue(v)
	if call.Func.Text == "dtype" {
		return static(&staticType{call.Span, v.DType})
	}
	return intConst(big.NewInt(int64(c.rankOf(v))), call.Span)
}

func (c *checker) rankOf(v value) int {
	switch {
	case c.Gufunc || v.extent == single:
		return len(v.shape)
	case v.extent == either:
		panic(needsAxes(v.at))
	}
	return max(len(c.Dims), 1) // a ready kernel's has no name
}

// isConstant checks _is_constant(x), which only the prelude has.
func (c *checker) isConstant(call *syntax.Call) value {
	v := c.expr(call.Args[0])
	c.widest = single
	return boolConst(v.isConst(), call.Span)
}

func isShape(e syntax.Expr) bool {
	call, ok := e.(*syntax.Call)
	return ok && call.Method && call.Func.Text == "shape" && len(call.Args) == 1
}

// shapeTuple checks x.shape.
func (c *checker) shapeTuple(call *syntax.Call) value {
	c.refuseAsRow(call)
	widest := c.widest
	v := c.expr(call.Args[0])
	c.widest = widest
	tuple := &syntax.List{Span: call.Span, Tuple: true}
	for axis := range c.rankOf(v) {
		if c.Gufunc {
			tuple.Items = append(tuple.Items, c.asItem(call, integer(v.shape[axis], call.Span)))
		} else {
			tuple.Items = append(tuple.Items, c.asItem(call, c.length()))
		}
	}
	return static(tuple)
}

// compare checks one link of a chain of comparisons, whose operands may be static.
func (c *checker) compare(op syntax.Operator, left, right value) value {
	at := left.at.To(right.at)
	isEquality := op.Text == "==" || op.Text == "!="
	// Only a parameter can be of either sort, so elsewhere x == None is a mistake.
	isStatic := left.isStatic() && right.isStatic() || c.inFunction() && (left.isStatic() || right.isStatic())
	if isEquality && isStatic && !c.comparesElements(left, right) && !c.comparesElements(right, left) {
		same := c.equalStatics(at, left, right)
		c.widest = single
		if op.Text == "!=" {
			return c.not(syntax.Operator{Span: op.Span, Text: "!"}, at, same)
		}
		return same
	}
	left, right = c.asValue(left), c.asValue(right)
	if order, isKnown := c.orderOf(left, right); isKnown {
		holds := map[string]bool{
			"<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0, "==": order == 0, "!=": order != 0,
		}
		return boolConst(holds[op.Text], at)
	}
	return c.operator(op, at, left, right)
}

// comparesElements reports whether a is a sequence that NumPy would make an array of, to compare it with b.
func (c *checker) comparesElements(a, b value) bool {
	list, isList := a.option.(*syntax.List)
	if !isList {
		return false
	}
	_, bIsList := b.option.(*syntax.List)
	isArrayOperand := c.inPrelude() && !list.Tuple
	return b.shape != nil || isArrayOperand && (bIsList || !b.isStatic())
}

// orderOf compares constants that foldConstants leaves to the device, and a size with itself.
func (c *checker) orderOf(a, b value) (order int, isKnown bool) {
	if !c.inFunction() {
		return 0, false
	}
	if isLength := c.Rowwise() && a.expr == c.length().expr; isLength && a.expr == b.expr {
		return 0, true
	}
	if x, y, ok := affines([]value{a, b}); ok {
		difference := x.Minus(y)
		return cmp.Compare(difference.Const, 0), difference.IsConst()
	}
	switch {
	case !a.isConst() || !b.isConst() || math.IsNaN(a.float) || math.IsNaN(b.float):
		return 0, false
	case a.integer != nil && b.integer != nil:
		return a.integer.Cmp(b.integer), true
	}
	return cmp.Compare(a.number(), b.number()), true
}

func (c *checker) equalStatics(at syntax.Span, a, b value) value {
	x, isTuple := a.option.(*syntax.List)
	if y, both := b.option.(*syntax.List); isTuple && both {
		return c.equalTuples(at, x, y)
	}
	_, aIsType := a.option.(*staticType)
	_, bIsType := b.option.(*staticType)
	switch {
	case a.isNone || b.isNone:
	case aIsType != bIsType:
		panic(syntax.Problemf(at, "a type can be compared only with a type, or with None"))
	case isUnknownStatic(a) || isUnknownStatic(b):
		return value{at: at, expr: unknown}
	}
	return boolConst(sameStatic(a, b), at)
}

func isUnknownStatic(v value) bool {
	t, isType := v.option.(*staticType)
	_, isWord := v.option.(*unknownWord)
	return isWord || isType && t.Type == 0
}

func (c *checker) equalTuples(at syntax.Span, a, b *syntax.List) value {
	if len(a.Items) != len(b.Items) {
		return boolConst(false, at)
	}
	links := []value{boolConst(true, at)}
	for i := range a.Items {
		same := c.compare(syntax.Operator{Span: at, Text: "=="}, c.operand(a.Items[i]), c.operand(b.Items[i]))
		if same.extent != single || same.shape != nil {
			panic(syntax.Problemf(at, "tuples that hold arrays cannot be compared"))
		}
		if same.isConst() && same.number() == 0 {
			return same
		}
		links = append(links, same)
	}
	return c.decidedLogic(true, links)
}

// not checks a unary operator. In a function, that of a constant is decided.
func (c *checker) not(op syntax.Operator, at syntax.Span, v value) value {
	if truth, isDecided := c.decided(v); isDecided && builtin.Operator(op.Text, 1).Name == "logical_not" {
		return boolConst(!truth, at)
	}
	return c.operator(op, at, v)
}

// decidedLogic is logic, less the operands that are decided and change nothing.
func (c *checker) decidedLogic(and bool, values []value) value {
	at := values[0].at
	values = slices.DeleteFunc(values, func(v value) bool {
		truth, isDecided := c.decided(v)
		return isDecided && truth == and
	})
	if len(values) == 0 {
		return boolConst(and, at)
	}
	if _, isDecided := c.decided(values[0]); isDecided {
		return boolConst(!and, at)
	}
	if len(values) == 1 {
		if !values[0].known() {
			return values[0]
		}
		return c.convert(values[0], valueType{dtype.Bool, values[0].Weak}).detached()
	}
	return c.logic(and, values)
}

// conditionalExpr checks c ? a : b.
func (c *checker) conditionalExpr(e *syntax.Conditional) value {
	cond := c.expr(e.Cond)
	switch truth, isDecided := c.decided(cond); {
	case isDecided && truth:
		return c.operand(e.Then)
	case isDecided:
		return c.operand(e.Else)
	case c.inFunction() && !cond.known() && c.isType(e.Then):
		return static(&staticType{Span: e.Span})
	}
	return c.choose(cond, e.Then, e.Else, true)
}

func (c *checker) isType(expr syntax.Expr) bool {
	switch e := expr.(type) {
	case *syntax.Name:
		_, holdsType := c.peek(e).option.(*staticType)
		return holdsType || c.typeOfName(e) != nil
	case *syntax.Call:
		return e.Method && e.Func.Text == "dtype"
	}
	return false
}
