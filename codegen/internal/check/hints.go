package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/hints"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// unboundName explains a name that has no value, on some path or on all.
func (c *checker) unboundName(name *syntax.Name, onSomePaths bool) syntax.Problem {
	text, written := name.Text, syntax.AsWritten(name.Text)
	source, at := c.body.Resolve(name.Span)
	switch {
	case onSomePaths, c.uses.named(text).written && !c.uses.named(text).readFirst:
		return syntax.Problemf(name.Span, "%q is not assigned on every path to here", text).
			Hintf("give it a value before the if or the loop")
	case c.argIndex(text) >= 0:
		return syntax.Problemf(name.Span, "output %q is read before it is assigned", text).
			Hintf("to update it in place, name it on both sides of the arrow")
	case text == discard:
		return syntax.Problemf(name.Span, "_ cannot be read").Hintf("it only discards a value")
	case text != written:
		return syntax.Problemf(name.Span, "undefined name %q", text).
			Hintf("a function sees only its parameters and what it has assigned: pass %s as an operand", text)
	case c.uses.named(text).written:
		return syntax.Problemf(name.Span, "%q is read before it is assigned", text).
			Hintf("give it a value first, or make it an argument")
	}

	problem := syntax.Problemf(name.Span, "undefined name %q (arguments are %s)", text, strings.Join(c.argNames(), ", "))
	switch {
	case builtin.Named(text) != nil || builtin.ReductionNamed(text) != nil:
		return problem.Hintf("%s is a function: call it, as in %s(%s)", text, text, requiredOperands(text))
	case text == IndexName:
		return problem.Hintf("index is a function: index(0) is the element's coordinate along the call's first axis")
	case strings.HasSuffix(strings.TrimRight(source.Text[:at.Start], " "), "//"):
		return problem.Hintf("// is floor division; a comment starts with #")
	}
	own, builtIn := slices.Sorted(maps.Keys(c.env.bindings)), slices.Sorted(maps.Keys(constants))
	own = slices.DeleteFunc(own, func(name string) bool { return name != syntax.AsWritten(name) })
	return problem.Hintf("%s", hints.ForValue(source.Text, at.Start, at.End, own, builtIn))
}

// requiredOperands lists those that a function or a reduction must be given.
func requiredOperands(name string) string {
	var params []builtin.Param
	if f := builtin.Named(name); f != nil {
		params = f.Params
	} else {
		params = builtin.ReductionNamed(name).Params
	}
	var names []string
	for _, p := range params {
		if p.Default == "" {
			names = append(names, p.Name)
		}
	}
	return strings.Join(names, ", ")
}

// unknownFunction explains a call of a name that dtype.Parse refused too, with asType.
func (c *checker) unknownFunction(name *syntax.Name, asType error) syntax.Problem {
	text := name.Text
	if strings.Contains(asType.Error(), ": write ") && !hints.HasRecipe(text) {
		return typeNameProblem(name, asType)
	}
	problem := syntax.Problemf(name.Span, "unknown function %q", text)
	if _, isVariable := c.env.get(text + c.suffix()); isVariable {
		return problem.Hintf("%s is a value: write %[1]s * (...) to multiply", text)
	}
	source, at := c.body.Resolve(name.Span)
	return problem.Hintf("%s", hints.ForFunction(source.Text, at.Start, at.End))
}

// FunctionHint says what may have been meant by a name that no ready kernel has.
func FunctionHint(name string) string { return hints.ForKernel(name) }
