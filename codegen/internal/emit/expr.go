package emit

import (
	"fmt"
	"math"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// binding says how tightly a piece of C holds together, which decides its brackets.
type binding uint8

const (
	loose binding = iota
	sum
	product
	signed
	atom
)

type code struct {
	text string
	binding
}

// within returns c's text for a place that needs at least the given binding.
func (c code) within(needed binding) string {
	if c.binding < needed {
		return "(" + c.text + ")"
	}
	return c.text
}

func call(function string, args ...string) code {
	return code{function + "(" + strings.Join(args, ", ") + ")", atom}
}

// cast converts to a type that is not complex. Where C++ allows a declaration, g++ takes
// bool(f(i8(a), i8(a))) for one and refuses it, so anything with brackets gets C's cast.
func cast(cType string, x code) code {
	if strings.Contains(x.text, "(") {
		return code{"(" + cType + ")" + x.within(atom), atom}
	}
	return call(cType, x.text)
}

func (w *bodyWriter) expr(expr ir.Expr) code {
	switch e := expr.(type) {
	case *ir.Var:
		return code{w.variable(e), atom}
	case *ir.Const:
		text := literal(e)
		if text[0] == '-' {
			return code{text, signed}
		}
		return code{text, atom}
	case *ir.Result:
		if w.gufunc != nil {
			return code{partOf(e, w.gufunc.Accumulator(e.Fold)+".total()"), atom}
		}
		return code{w.rowResult(e), atom}
	case *ir.Integer:
		if e.IsConst() {
			return w.expr(&ir.Const{Typed: e.Typed, Int: uint64(e.Const)})
		}
		return w.affine(e.Affine)
	case *ir.Load:
		return w.load(e)
	case *ir.Fetch:
		return w.fetch(e)
	case *ir.CheckIndex:
		return w.checkIndex(e)
	case *ir.Apply:
		if w.outliner.takes(e) {
			return w.outlined(e)
		}
		if w.sharesDivisors && hasCommonDivisor(e) {
			return call("divide_by_common", w.expr(e.Args[0]).text, w.expr(e.Args[1]).text)
		}
		return w.apply(e)
	case *ir.Convert:
		return convert(w.expr(e.X), ir.ComputeType(e.X.Type()), ir.ComputeType(e.DType))
	case *ir.Round:
		x := w.expr(e.X)
		if e.DType == dtype.Float16 && e.X.Type() == dtype.Float64 {
			x = call("round_to_odd", x.text)
		}
		return cast("float", cast(storedType(e.DType), x))
	case *ir.Guard:
		args := w.exprs([]ir.Expr{e.X, e.Min, e.Max})
		return call("checked", append(args, "status", fmt.Sprint(e.Fault))...)
	case *ir.Exact:
		return w.exact(e)
	case *ir.Select:
		cond := w.expr(e.Cond).within(sum)
		return code{cond + " ? " + w.expr(e.Then).within(sum) + " : " + w.expr(e.Else).within(sum), loose}
	case *ir.Logic:
		return w.logic(e)
	case *ir.Let:
		var parts []string
		for _, step := range e.Steps {
			parts = append(parts, w.assignment(step))
		}
		return call("", append(parts, w.expr(e.X).text)...)
	}
	panic(fmt.Sprintf("emit: unknown expression %T", expr))
}

func (w *bodyWriter) exprs(list []ir.Expr) []string {
	texts := make([]string, len(list))
	for i, x := range list {
		texts[i] = w.expr(x).text
	}
	return texts
}

// hasCommonDivisor reports whether e divides, in float32, each element of a row by one number.
func hasCommonDivisor(e *ir.Apply) bool {
	isDivision := e.Op.Name() == "divide" && ir.ComputeType(e.DType) == dtype.Float32
	return isDivision && varies(e.Args[0]) && !varies(e.Args[1]) && !isPowerOfTwo(e.Args[1])
}

// isPowerOfTwo reports whether e is such a constant, by whose reciprocal the compiler multiplies anyway.
func isPowerOfTwo(e ir.Expr) bool {
	c, isConst := e.(*ir.Const)
	if !isConst {
		return false
	}
	fraction, _ := math.Frexp(c.Float)
	return math.Abs(fraction) == 0.5
}

func (w *bodyWriter) exact(e *ir.Exact) code {
	attempt := w.fillIn(exactSpellings[e.Wrapping.Op.Name()], e.Wrapping.Args)
	return call("or_fault", attempt.text, "status", fmt.Sprint(e.Fault), w.variable(w.failure()))
}

func (w *bodyWriter) logic(e *ir.Logic) code {
	parts := make([]string, len(e.Args))
	for i, arg := range e.Args {
		parts[i] = w.expr(arg).within(sum)
	}
	if e.And {
		return code{strings.Join(parts, " && "), loose}
	}
	return code{strings.Join(parts, " || "), loose}
}

var infixBindings = map[string]binding{"$0 + $1": sum, "$0 - $1": sum, "$0 * $1": product, "$0 / $1": product}

func (w *bodyWriter) apply(e *ir.Apply) code {
	applied := w.fillIn(spelling(e.Op), e.Args)
	if e.Op == ir.BitCast {
		return bitCast(applied, e.DType)
	}
	return applied
}

// fillIn puts operands and their types in the places that a spelling has for them.
func (w *bodyWriter) fillIn(form string, args []ir.Expr) code {
	if form == "$0" {
		return w.expr(args[0])
	}
	t, suffix := ir.ComputeType(args[0].Type()), ""
	if t == dtype.Float32 {
		suffix = "f"
	}
	own, isInfix := infixBindings[form]
	if strings.HasSuffix(form, ")") && !strings.Contains(form, ") ") || !strings.ContainsAny(form, " -!") {
		own = atom
	}

	var text strings.Builder
	pieces := strings.Split(form, "$")
	text.WriteString(pieces[0])
	for i, piece := range pieces[1:] {
		name := piece[0]
		before, after := pieces[i], piece[1:]
		switch name {
		case 'T':
			text.WriteString(cTypes[t])
		case 'S':
			text.WriteString(storedType(args[0].Type()))
		case 'K':
			text.WriteString(KeyOrder(args[0].Type()))
		case 'f':
			text.WriteString(suffix)
		default:
			needed := bindingBetween(before, after)
			if isInfix {
				needed = own + binding(i) // the right operand must bind tighter
			}
			text.WriteString(w.expr(args[name-'0']).within(needed))
		}
		text.WriteString(after)
	}
	return code{text.String(), own}
}

// bindingBetween returns the binding that an operand needs between two pieces of a spelling.
func bindingBetween(before, after string) binding {
	switch {
	case isArgument(before, after):
		return loose
	case strings.ContainsAny(before+after, "+-*/%"): // an operator that could split a sum or a product
		return atom
	case strings.HasSuffix(before, " ") || strings.HasPrefix(after, " "):
		return sum
	}
	return atom
}

// isArgument reports whether the place between two texts is a whole argument of a call.
func isArgument(before, after string) bool {
	return (strings.HasSuffix(before, "(") || strings.HasSuffix(before, ", ")) &&
		(strings.HasPrefix(after, ")") || strings.HasPrefix(after, ","))
}

// convert spells a conversion between two types that values are computed in.
func convert(x code, from, to dtype.Type) code {
	fromComplex, toComplex := from.Kind() == dtype.Complex, to.Kind() == dtype.Complex
	switch {
	case from == to:
		return x
	case fromComplex && toComplex:
		return call("complex_as<"+cTypes[to.Real()]+">", x.text)
	case fromComplex && to == dtype.Bool:
		return call("complex_truth", x.text)
	case fromComplex:
		return convert(code{x.within(atom) + ".real", atom}, from.Real(), to)
	case toComplex:
		return call("complex_of<"+cTypes[to.Real()]+">", convert(x, from, to.Real()).text, "0")
	case from.Kind() == dtype.Float && to.Kind() != dtype.Float && to != dtype.Bool:
		return call("saturate<"+cTypes[to]+">", x.text)
	default:
		return cast(cTypes[to], x)
	}
}
