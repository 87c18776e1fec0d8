package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

func (c *checker) call(call *syntax.Call) value {
	name := call.Func.Text
	if describes(call) {
		return c.description(call)
	}
	if n, ok := lengthOfTuple(call); ok {
		return n
	}
	c.refuseAsRow(call)
	if r := reductionOf(call); r != nil {
		return c.reduction(r, call)
	}
	f := builtin.Named(name)
	switch {
	case name == IndexName:
		return c.coordinate(call)
	case isMember(call):
		return c.member(call)
	case outerOf(call) != nil:
		return c.outerProduct(outerOf(call), call)
	case name == "_is_constant" && c.inPrelude():
		return c.isConstant(call)
	case name == "_constants_within" && c.inPrelude():
		return c.constantsWithin(call)
	case name == quantilesFunction.Name && c.inPrelude():
		return c.newShaping(quantilesFunction, call).quantiles()
	case changesType(call):
		return c.withType(call)
	case arrayFunctionOf(call) != nil:
		return c.arrayFunction(arrayFunctionOf(call), call)
	case f == nil:
		return c.conversion(call)
	case f.Parts != nil:
		match(f.Params, call)
		panic(syntax.Problemf(call.Span, "%s gives %d results", name, len(f.Parts)).
			Hintf("assign them all, as in %s = %s(...)", strings.Join(f.Results, ", "), name))
	case f.Rule == builtin.Choice:
		// As in NumPy, an array's condition makes an array of two weak sides.
		args := match(f.Params, call)
		cond := c.expr(args[0])
		v := c.choose(cond, args[1], args[2], false)
		if !cond.known() {
			return c.convert(v, valueType{})
		}
		v.Weak = v.Weak && (cond.Weak || c.isGuessing())
		return v
	}
	args := c.operands(f, call)
	c.refuseAxisAsNumber(f, call, args)
	refuseFixedDraw(f, call, args)
	v := c.apply(f, args, call.Span, call.Func)
	if f.Name == "real" || f.Name == "imag" {
		v.sources = args[0].sources // which are views in NumPy
	}
	return v
}

// operands checks those of a call, and returns one for each of f's parameters.
func (c *checker) operands(f *builtin.Function, call *syntax.Call) []value {
	values := make([]value, len(f.Params))
	for i, arg := range match(f.Params, call) {
		if name, isName := arg.(*syntax.Name); arg == nil || isName && f.Params[i].Default != "" && c.name(name).isNone {
			values[i].isNone = true
		} else {
			values[i] = c.expr(arg)
		}
	}
	return values
}

// match returns what a call gives each parameter, which may be nil for an optional one.
func match(params []builtin.Param, call *syntax.Call) []syntax.Expr {
	var minArgs, maxArgs int
	var optional []string
	for _, p := range params {
		if p.Default == "" {
			minArgs++
		} else {
			optional = append(optional, p.Name)
		}
		if !p.Keyword {
			maxArgs++
		}
	}
	named := "it has no named operands"
	if optional != nil {
		named = "these can be given by name: " + strings.Join(optional, ", ")
	}

	args, inOrder := make([]syntax.Expr, len(params)), len(call.Args)-len(call.Keywords)
	copy(args, call.Args[:inOrder])
	for k, keyword := range call.Keywords {
		i := slices.Index(optional, keyword.Text)
		if i < 0 {
			panic(syntax.Problemf(keyword.Span, "%s takes no operand named %s", call.Func.Text, keyword.Text).Hintf("%s", named))
		}
		if args[minArgs+i] != nil {
			panic(syntax.Problemf(keyword.Span, "%s is given twice", keyword.Text))
		}
		args[minArgs+i] = call.Args[inOrder+k]
	}
	if inOrder < minArgs || inOrder > maxArgs {
		wanted := count(maxArgs, "operand")
		if minArgs < maxArgs {
			wanted = fmt.Sprint(minArgs, " to ", wanted)
		}
		problem := syntax.Problemf(call.Span, "%s takes %s, not %d", call.Func.Text, wanted, inOrder)
		if optional != nil {
			problem = problem.Hintf("%s", named)
		}
		panic(problem)
	}
	return args
}

// conversion checks a call whose name is not a function's, and so must be a type's.
func (c *checker) conversion(call *syntax.Call) value {
	t, err := c.typeNamed(&call.Func)
	if err != nil {
		panic(c.unknownFunction(&call.Func, err))
	}
	return c.cast(c.expr(match([]builtin.Param{{}}, call)[0]), t).detached()
}

// pythonTypes are refused as conversions, since C gives two of them other sizes. As a dtype they can only be NumPy's.
var pythonTypes = map[string]dtype.Type{"int": dtype.Int64, "float": dtype.Float64, "complex": dtype.Complex128}

// typeOperand checks the operand named dtype.
func (c *checker) typeOperand(e syntax.Expr) dtype.Type {
	name, isName := e.(*syntax.Name)
	if word, isWord := e.(*syntax.String); isWord {
		name, isName = &syntax.Name{Span: word.Span, Text: word.Text}, true
	}
	if !isName {
		if t, isType := c.operand(e).option.(*staticType); isType {
			return t.Type
		}
		panic(syntax.Problemf(e.Pos(), "dtype needs the name of a type, such as float64"))
	}
	text := syntax.AsWritten(name.Text)
	t, err := c.typeNamed(&syntax.Name{Span: name.Span, Text: text})
	if err != nil && pythonTypes[text] != 0 {
		return pythonTypes[text]
	}
	if err != nil {
		panic(typeNameProblem(name, err))
	}
	return t
}

// typeNamed returns the type with a name, or that a type variable has, which may be unknown.
func (c *checker) typeNamed(name *syntax.Name) (dtype.Type, error) {
	if !c.hasTypeVar(name.Text) {
		return dtype.Parse(name.Text)
	}
	t := c.typeVars[name.Text].DType
	if t == 0 && c.typeVars != nil {
		panic(syntax.Problemf(name.Span, "no operand gives %s a type", name.Text).
			Hintf("pass the output, or name a type").Because(ErrType))
	}
	return t, nil
}

func count(n int, noun string) string { return syntax.Count(n, noun) }
