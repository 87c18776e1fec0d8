package check

import (
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file has what the functions that make, join and rearrange arrays have in common. None of them stores
// anything: the result's element is the operand's at another index, or a choice among several.

// shaping is one call of a builtin.ArrayFunction.
type shaping struct {
	*checker
	syntax.Span        // of the whole call
	function    string // its name
	args        map[string]syntax.Expr
}

// arrayFunctionOf returns the one that a call is of, or nil.
func arrayFunctionOf(call *syntax.Call) *builtin.ArrayFunction {
	if call.Method && call.Func.Text == "flatten" {
		return builtin.ArrayFunctionNamed("ravel")
	}
	return builtin.ArrayFunctionNamed(call.Func.Text)
}

var arrayFunctionCode map[string]func(shaping) value

// The table is filled in here because its functions lead back to it.
func init() {
	arrayFunctionCode = map[string]func(shaping) value{
		"zeros": shaping.filled, "ones": shaping.filled, "empty": shaping.filled, "full": shaping.full,
		"zeros_like": shaping.filled, "ones_like": shaping.filled, "empty_like": shaping.filled,
		"full_like": shaping.fullLike, "eye": shaping.eye, "arange": shaping.arange, "linspace": shaping.linspace,

		"concatenate": shaping.concatenate, "stack": shaping.stack, "hstack": shaping.hstack,
		"vstack": shaping.vstack, "column_stack": shaping.columnStack, "split": shaping.split,

		"reshape": shaping.reshape, "ravel": shaping.ravel, "transpose": shaping.transpose,
		"swapaxes": shaping.swapAxes, "moveaxis": shaping.moveAxis, "expand_dims": shaping.expandDims,
		"squeeze": shaping.squeeze, "broadcast_to": shaping.broadcastTo, "flip": shaping.flip,
		"diagonal": shaping.diagonal, "sliding_window_view": shaping.slidingWindows,

		"roll": shaping.roll, "pad": shaping.pad, "tile": shaping.tile, "repeat": shaping.repeat,
		"take_along_axis": shaping.takeAlongAxis, "diff": shaping.diff, "tril": shaping.triangle,
		"triu": shaping.triangle, "diag": shaping.diag, "trace": shaping.trace, "outer": shaping.outer,

		"sort": shaping.sort, "argsort": shaping.sort, "lexsort": shaping.lexsort, "partition": shaping.partition,
		"argpartition": shaping.partition, "searchsorted": shaping.searchSorted,
	}
}

func (c *checker) arrayFunction(f *builtin.ArrayFunction, call *syntax.Call) value {
	s := c.newShaping(f, call)
	v := arrayFunctionCode[f.Name](s)
	if t := s.args["dtype"]; t != nil {
		v = c.cast(v, c.typeOperand(t)).detached()
	}
	if call.Func.Text == "flatten" {
		v = v.detached()
	}
	if v.shape == nil && v.expr != nil && hasLeaves(v.expr) {
		return c.evaluate(v)
	}
	return v
}

// newShaping matches a call's operands to their parameters. One that is None is left out, if that is its default.
func (c *checker) newShaping(f *builtin.ArrayFunction, call *syntax.Call) shaping {
	name := call.Func.Text
	if !c.Gufunc {
		panic(syntax.Problemf(call.Func.Span, "%s makes an array, and the body sees one element of each argument", name).
			Hintf(`give an argument a core dimension in the signature, as in "a[n] -> out"`).Because(errNeedsAxes))
	}
	s := shaping{checker: c, Span: call.Span, function: name, args: map[string]syntax.Expr{}}
	for i, arg := range matchByName(f.Params, withTuple(call)) {
		if p := f.Params[i]; !isNone(arg) || p.Default != "None" {
			s.args[p.Name] = arg
		}
	}
	return s
}

// withTuple turns x.reshape(a, b) into x.reshape((a, b)), and likewise for transpose.
func withTuple(call *syntax.Call) *syntax.Call {
	inOrder := len(call.Args) - len(call.Keywords)
	if !call.Method || inOrder <= 2 || call.Func.Text != "reshape" && call.Func.Text != "transpose" {
		return call
	}
	items := call.Args[1:inOrder]
	tuple := &syntax.List{Span: items[0].Pos().To(items[len(items)-1].Pos()), Items: items, Tuple: true}
	packed := *call
	packed.Args = slices.Concat(call.Args[:1], []syntax.Expr{tuple}, call.Args[inOrder:])
	return &packed
}

// matchByName is match where an operand that must be given may have its name too, as in roll(x, shift=1).
func matchByName(params []builtin.Param, call *syntax.Call) []syntax.Expr {
	params = slices.Clone(params)
	isRequired := make([]bool, len(params))
	if len(call.Keywords) > 0 {
		for i := len(call.Args) - len(call.Keywords); i < len(params) && params[i].Default == ""; i++ {
			isRequired[i], params[i].Default = true, "None"
		}
	}
	args := match(params, call)
	for i, arg := range args {
		if arg == nil && isRequired[i] {
			panic(syntax.Problemf(call.Span, "%s needs an operand for %s", call.Func.Text, params[i].Name))
		}
	}
	return args
}

// array checks an operand, which must have at least some axes.
func (s shaping) array(param string, minRank int) value {
	v := s.asArray(s.expr(tuplesAsLists(s.args[param])))
	if len(v.shape) < minRank {
		panic(syntax.Problemf(v.at, "%s needs an array with at least %s, and this has %d",
			s.function, countAxes(minRank), len(v.shape)))
	}
	return v
}

// asArray gives one number the type that NumPy's asarray does.
func (c *checker) asArray(v value) value {
	if v.shape != nil {
		return v
	}
	return c.convert(v, valueType{v.DType, v.Weak && c.isGuessing()})
}

// integer checks an operand that is one, and has a default.
func (s shaping) integer(param string, otherwise int64) ir.Affine {
	if s.args[param] == nil {
		return ir.Fixed(otherwise)
	}
	return s.clamped(s.expr(s.args[param]), s.function+"'s "+param)
}

// axis checks an operand that names one among rank, and has a default that is in range.
func (s shaping) axis(param string, rank, otherwise int) int {
	if s.args[param] == nil {
		return (otherwise + rank) % rank
	}
	return s.axisOf(s.args[param], rank)
}

// axisList checks an axis or a tuple of different ones, and keeps their order.
func (c *checker) axisList(e syntax.Expr, rank int) (axes []int) {
	for _, item := range itemsOf(e) {
		axis := c.axisOf(item, rank)
		if slices.Contains(axes, axis) {
			panic(syntax.Problemf(item.Pos(), "axis %d is named twice", axis))
		}
		axes = append(axes, axis)
	}
	return axes
}

// word checks an operand that is one of some words in quotes. The first is its default.
func (s shaping) word(param string, words ...string) string {
	e := s.args[param]
	if e == nil {
		return words[0]
	}
	choices := "it can be '" + strings.Join(words, "', '") + "'"
	word, isWord := e.(*syntax.String)
	switch {
	case !isWord:
		panic(syntax.Problemf(e.Pos(), "%s's %s is a word in quotes", s.function, param).Hintf("%s", choices))
	case !slices.Contains(words, word.Text):
		panic(syntax.Problemf(e.Pos(), "%s has no %s %q", s.function, param, word.Text).Hintf("%s", choices))
	}
	return word.Text
}

// flag checks an operand that is true or false.
func (s shaping) flag(param string, otherwise bool) bool {
	if s.args[param] == nil {
		return otherwise
	}
	v := s.expr(s.args[param])
	if !v.isConst() {
		panic(syntax.Problemf(v.at, "%s must be true or false, as a constant", param))
	}
	return v.number() != 0
}
