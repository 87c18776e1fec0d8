package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/gpuelem/gpuelem/codegen/internal/funcs"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// unboundName explains a name that has no value, on some path or on all.
func (c *checker) unboundName(name *syntax.Name, onSomePaths bool) syntax.Problem {
	text := name.Text
	switch {
	case onSomePaths, c.uses.named(text).written && !c.uses.named(text).readFirst:
		return syntax.Problemf(name.Span, "%q is not assigned on every path to here", text).Hintf("give it a value before the if or the loop")
	case c.argIndex(text) >= 0:
		return syntax.Problemf(name.Span, "output %q is read before it is assigned", text).
			Hintf("to update it in place, name it on both sides of the arrow")
	case text == discard:
		return syntax.Problemf(name.Span, "_ cannot be read").Hintf("it only discards a value")
	case c.uses.named(text).written:
		return syntax.Problemf(name.Span, "%q is read before it is assigned", text).Hintf("give it a value first, or make it an argument")
	}

	problem := syntax.Problemf(name.Span, "undefined name %q (arguments are %s)", text, strings.Join(c.argNames(), ", "))
	known := slices.Concat(slices.Sorted(maps.Keys(c.env.bindings)), slices.Sorted(maps.Keys(constants)))
	switch near := nearest(text, known); {
	case funcs.Named(text) != nil || funcs.ReductionNamed(text) != nil:
		return problem.Hintf("%s is a function: call it, as in %[1]s(x)", text)
	case text == IndexName:
		return problem.Hintf("index is a function: index(0) is the element's coordinate along the call's first axis")
	case strings.HasSuffix(strings.TrimRight(c.body.Text[:name.Start], " "), "//"):
		return problem.Hintf("// is floor division; a comment starts with #")
	case foreignNames[text] != "":
		return problem.Hintf("write %s", foreignNames[text])
	case near != "":
		return problem.Hintf("did you mean %s?", near)
	}
	return problem.Hintf("add it to the signature, or assign it first")
}

var foreignNames = map[string]string{"M_PI": "pi", "INFINITY": "inf", "e": "exp(1)", "M_E": "exp(1)", "j": "1j for the imaginary unit"}

// unknownFunction explains a call of a name that dtype.Parse refused too, with asType.
func (c *checker) unknownFunction(name *syntax.Name, asType error) syntax.Problem {
	text := name.Text
	if strings.Contains(asType.Error(), ": write ") && foreignFunctions[text] == "" {
		return typeNameProblem(name, asType)
	}
	problem := syntax.Problemf(name.Span, "unknown function %q", text)
	if _, isVariable := c.env.get(text); isVariable {
		return problem.Hintf("%s is a value: write %[1]s * (...) to multiply", text)
	}
	var types []string
	for _, t := range dtype.All() {
		types = append(types, t.String())
	}
	return problem.Hintf("%s", FunctionHint(text, types...))
}

// FunctionHint says what may have been meant by a name that is neither a function's nor
// one of the others that are known.
func FunctionHint(name string, known ...string) string {
	for _, f := range funcs.All() {
		known = append(append(known, f.Name), f.Aliases...)
	}
	for _, r := range funcs.Reductions() {
		known = append(known, r.Name)
	}
	for _, p := range funcs.Picks() {
		known = append(known, p.Name)
	}
	switch near := nearest(name, slices.Concat(known, constructors, []string{IndexName})); {
	case foreignFunctions[name] != "":
		return "write " + foreignFunctions[name]
	case slices.Contains(constructors, name):
		return name + " makes an array in a body that has core dimensions, and is not a kernel"
	case funcs.PickNamed(name) != nil:
		return "a body cannot rank: call TopK or BottomK on its result"
	case funcs.Named(strings.TrimSuffix(name, "f")) != nil:
		return "write " + strings.TrimSuffix(name, "f") + ", which works on every float type"
	case near != "":
		return "did you mean " + near + "?"
	}
	return `"gpuelem info" lists the functions`
}

var foreignFunctions = map[string]string{
	"ln": "log", "exp10": "10.0**x", "popcount": "bitwise_count", "clamp": "clip", "phase": "angle", "arg": "angle",
	"complex": "x + 1j*y, or complex64(x) to convert", "norm": "sqrt(sum(x*x))", "amax": "max", "amin": "min",
	"count_nonzero": "sum(x != 0)", "nansum": "sum(x, where=!isnan(x))", "nanmean": "mean(x, where=!isnan(x))", "average": "mean",
	"matmul": "a @ b", "transpose": "a.T", "outer": "u[:, None] * v", "trace": "sum(a[arange(n), arange(n)])", "diag": "a[arange(n), arange(n)]",
	"cross": "a[[1, 2, 0]]*b[[2, 0, 1]] - a[[2, 0, 1]]*b[[1, 2, 0]]", "diff": "x[1:] - x[:-1]", "flip": "x[::-1]", "take": "x[i]",
	"array": "[a, b, c]", "empty": "zeros", "identity": "eye", "copy": "x.copy()",
}

// nearest returns the known name that text is most likely a slip for, or "".
func nearest(text string, known []string) string {
	const longest = 64 // the distance takes quadratic time
	best, limit := "", 1+len(text)/4
	for _, name := range known {
		if len(text) > longest || len(name) > longest {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(text), strings.ToLower(name)); d <= limit && d < len(text) {
			best, limit = name, d-1
		}
	}
	return best
}
