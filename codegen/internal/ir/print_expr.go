package ir

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
)

// This file prints expressions. Each is written as a call, with the type that it gives in angle
// brackets, so that there is no precedence to know. Only an Affine, always an int64, has operators.

func (w *printer) expr(expr Expr) string {
	call := func(name string, operands ...string) string {
		return fmt.Sprintf("%s<%s>(%s)", name, expr.Type(), strings.Join(operands, ", "))
	}
	switch e := expr.(type) {
	case *Var:
		return w.variable(e)
	case *Const:
		return constText(e)
	case *Integer:
		return w.affine(e.Affine)
	case *Load:
		return w.access(e.Access)
	case *Result:
		return call("result", w.fold(e.Fold), strconv.Itoa(e.Part))
	case *Apply:
		return call(opName(e.Op), join(e.Args, w.expr))
	case *Exact:
		return call("exact_"+opName(e.Wrapping.Op), join(e.Wrapping.Args, w.expr), faultText(e.Fault))
	case *Convert:
		return call("convert", w.expr(e.X))
	case *Round:
		return call("round_to", w.expr(e.X))
	case *Guard:
		return call("guard", w.expr(e.X), w.expr(e.Min), w.expr(e.Max), faultText(e.Fault))
	case *CheckIndex:
		return call("check_index", w.expr(e.X), w.affine(e.Size), faultText(e.Fault))
	case *Fetch:
		if e.Where == nil {
			return call("fetch", w.expr(e.Pointer), w.expr(e.Offset))
		}
		return call("fetch", w.expr(e.Pointer), w.expr(e.Offset), w.expr(e.Where))
	case *Select:
		return call("select", w.expr(e.Cond), w.expr(e.Then), w.expr(e.Else))
	case *Logic:
		if e.And {
			return call("and", join(e.Args, w.expr))
		}
		return call("or", join(e.Args, w.expr))
	case *Let:
		if len(e.Steps) == 0 {
			return w.expr(e.X)
		}
		return fmt.Sprintf("(let %s in %s)", join(e.Steps, w.assignment), w.expr(e.X))
	}
	return unknown(expr)
}

func opName(op Op) string {
	if b, ok := op.(Builtin); ok && b.Fast {
		return "fast_" + op.Name()
	}
	return op.Name()
}

func faultText(fault int) string { return "fault " + strconv.Itoa(fault) }

func constText(c *Const) string {
	var number any
	switch kind := c.DType.Kind(); {
	case c.DType == dtype.Bool:
		return strconv.FormatBool(c.Int != 0)
	case kind == dtype.Signed:
		number = int64(c.Int)
	case kind == dtype.Unsigned:
		number = c.Int
	case kind == dtype.Complex:
		number = fmt.Sprintf("%v, %v", c.Float, c.Imag)
	default:
		number = c.Float
	}
	return fmt.Sprintf("%s(%v)", c.DType, number)
}

func (w *printer) access(a Access) string {
	return w.variable(a.Array.Var) + "[" + join(a.Index, w.affine) + "]"
}

func (w *printer) affine(a Affine) string {
	var text strings.Builder
	add := func(times int64, symbol string) {
		switch {
		case text.Len() > 0 && times < 0:
			text.WriteString(" - ")
		case text.Len() > 0:
			text.WriteString(" + ")
		case times < 0:
			text.WriteString("-")
		}
		size := strconv.FormatInt(max(times, -times), 10)
		switch {
		case symbol == "":
			text.WriteString(size)
		case size == "1":
			text.WriteString(symbol)
		default:
			text.WriteString(size + "*" + symbol)
		}
	}
	for _, t := range a.Terms {
		add(t.Times, w.symbol(t.Symbol))
	}
	if a.Const != 0 || a.IsConst() {
		add(a.Const, "")
	}
	return text.String()
}

var derivedNames = map[SymbolKind]string{
	Min: "min", Max: "max", Quotient: "floor_divide", Wrapped: "wrap", Product: "multiply", Remainder: "remainder",
}

func (w *printer) symbol(s *Symbol) string {
	if s.Var != nil {
		return w.variable(s.Var)
	}
	return fmt.Sprintf("%s(%s, %s)", derivedNames[s.Kind], w.affine(s.A), w.affine(s.B))
}
