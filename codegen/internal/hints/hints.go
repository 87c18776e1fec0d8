// Package hints says what to write in place of a name that the language lacks. Another library's
// name gets its row of recipes.txt, or else is not supported. Only a name that no library
// has is taken for a slip of the finger.
package hints

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/dtype"
)

const listing = `"gpuelem info" lists the functions`

// ForKernel is the hint for a name that no ready kernel has.
func ForKernel(name string) string {
	rows := recipes()[name]
	switch {
	case builtin.ArrayFunctionNamed(name) != nil:
		return name + " makes an array in a body that has core dimensions, and is not a kernel"
	case rows == nil:
		return withoutRecipe(name, functionNames())
	case rows[0].text == unsupported:
		return notSupported(name)
	case rows[0].renames() != "":
		return "write " + rows[0].renames()
	}
	return "in a body, " + definition(rows)
}

// HasRecipe reports whether the table has a row for a name.
func HasRecipe(name string) bool { return recipes()[name] != nil }

// ForFunction is the hint for the unknown function whose name is body[start:end].
func ForFunction(body string, start, end int) string {
	u := readUse(body, start, end)
	if rows := recipes()[u.name]; rows != nil {
		return u.advice(rows)
	}
	return withoutRecipe(u.name, slices.Concat(functionNames(), typeNames()))
}

// ForValue is the hint for the undefined name body[start:end], among the kernel's own names and the constants.
func ForValue(body string, start, end int, own, constants []string) string {
	const declare = "add it to the signature, or assign it first"
	u := readUse(body, start, end)
	hint := cmp.Or(u.rewritten(recipes()[u.name]), didYouMeanOwn(u.name, own), didYouMean(u.name, constants))
	// Other libraries' constants have capitals, and their functions take names that people give to variables.
	if hint == "" && isReal(u.name) && u.name != strings.ToLower(u.name) {
		return u.name + " is not supported as a constant: " + declare
	}
	return cmp.Or(hint, declare)
}

// modules has the spellings of those that the recipes know. The functions of any other,
// such as np.random and np.emath, do not mean what ours of the same name do.
var modules = map[string]string{
	"np": "np", "numpy": "np", "cp": "np", "cupy": "np", "jnp": "np", "math": "math", "torch": "torch", "scipy": "scipy",
}

var submodules = []string{"", "linalg", "special", "nn.functional"}

// imported has the full paths of modules whose names people also give to variables.
var imported = map[string]string{
	"special": "scipy.special", "sp": "scipy", "stats": "scipy.stats", "linalg": "np.linalg", "random": "np.random",
	"cmath": "np.cmath", "cmplx": "np.cmath", // unlike ours, their functions make a real operand complex
}

// MayBeModule reports whether a name is a module's, unless it is a variable's.
func MayBeModule(name string) bool { return imported[name] != "" }

// IsModule reports whether a name is what people call a library.
func IsModule(name string) bool { return modules[name] != "" }

// ForModule is the hint for body[start:end], which is a module's name and what follows it, such as np.linalg.norm.
func ForModule(body string, start, end int) string {
	u := readUse(body, start, end)
	first, path, _ := strings.Cut(u.name, ".")
	if MayBeModule(first) {
		first, path, _ = strings.Cut(imported[first]+"."+path, ".")
	}
	module, dot := modules[first], strings.LastIndexByte(path, '.')
	submodule, name := path[:max(dot, 0)], path[dot+1:]
	if rows := recipes()[module+"."+path]; rows != nil && (module != "np" || submodule != "" || u.rewritten(rows) != "") {
		return u.advice(rows) // NumPy's other forms are ours
	}
	known := slices.Concat(functionNames(), typeNames(), []string{"pi", "inf", "nan"})
	switch rows := recipes()[name]; {
	case module == "np" && isUfuncMethod(submodule, name):
		return "write just " + path
	case !slices.Contains(submodules, submodule):
		return notSupported(u.name)
	case rows != nil:
		return u.advice(rows)
	case slices.Contains(known, strings.ToLower(name)) && primitives[name] == "":
		return "write just " + strings.ToLower(name)
	}
	return withoutRecipe(name, known)
}

func isUfuncMethod(function, method string) bool {
	f := builtin.Named(function)
	return f != nil && f.IsBinary() && slices.Contains(builtin.Methods, method)
}

// ForNamespace is the hint for body[start:end], which is a name from C++, such as std::abs.
func ForNamespace(body string, start, end int) string {
	u := readUse(body, start, end)
	name := u.name[strings.LastIndexByte(u.name, ':')+1:]
	for _, key := range []string{"std::" + name, name + "f"} {
		if rows := recipes()[key]; rows != nil {
			return u.advice(rows)
		}
	}
	return notSupported(u.name)
}

// ForMember is the hint for the unknown field or method that follows the value body[start:dot].
// Its name ends at end. The members are those that the value does have.
func ForMember(body string, start, dot, end int, members []string) string {
	u := readUse(body, start, end)
	u.name = oneLine(body[dot+1 : end])
	u.operands = slices.Insert(u.operands, 0, operand{text: oneLine(body[start:dot])})
	isLast := !strings.HasPrefix(body[end:], ".") // norm is no function in norm.cdf
	// Of the libraries whose arrays have most functions as methods, PyTorch is the usual one.
	for _, prefix := range []string{"x.", "torch.", ""} {
		if rows := recipes()[prefix+u.name]; rows != nil && isLast {
			return u.advice(rows)
		}
	}
	if text := u.asFunction(); text != "" && isLast {
		return "write " + text
	}
	if slices.Contains(builtin.PreludeNames(), u.name) && isLast {
		return u.name + " is a function, and not a method"
	}
	if draws[u.name] != "" {
		return notSupported(u.name)
	}
	if isReal(u.name) {
		return u.name + " is not supported as a field or a method"
	}
	return cmp.Or(didYouMean(u.name, members), "call a function, as in abs(x) or float32(x)")
}

// asFunction spells a method as a call of our function with its name, or returns "".
// With more than two operands, a method may order them otherwise, as where does.
func (u use) asFunction() string {
	f, n := builtin.Named(u.name), len(u.operands)
	if f == nil || f.Rule == builtin.Draw || n > min(2, len(f.Params)) || n < len(f.Params) && f.Params[n].Default == "" {
		return ""
	}
	var texts []string
	for _, o := range u.operands {
		texts = append(texts, strings.TrimPrefix(o.name+"="+o.text, "="))
	}
	return u.name + "(" + strings.Join(texts, ", ") + ")"
}

// primitives has the hint for each ready kernel that no body can call.
var (
	primitives     = map[string]string{}
	primitiveNames []string
)

// AddPrimitive makes such a kernel known. It is for a package's initialization.
func AddPrimitive(name, hint string) {
	primitives[name] = hint
	primitiveNames = append(primitiveNames, name)
}

func withoutRecipe(name string, known []string) string {
	lower := strings.ToLower(name)
	switch {
	case primitives[name] != "":
		return primitives[name]
	case slices.Contains(known, lower):
		return "did you mean " + lower + "?"
	case isReal(name):
		return notSupported(name)
	}
	return cmp.Or(didYouMean(name, known), listing)
}

const (
	normal  = "normal(seed, counter) draws from the standard normal distribution"
	uniform = "uniform(seed, counter) draws evenly from 0 to under 1"
)

// draws have no recipe, since ours need a seed and a counter.
var draws = map[string]string{
	"normal": normal, "randn": normal, "randn_like": normal,
	"standard_normal": normal, "gauss": normal, "normalvariate": normal,
	"uniform": uniform, "rand": uniform, "rand_like": uniform,
	"random": uniform, "random_sample": uniform, "randint": uniform,
}

func notSupported(name string) string {
	if draw := draws[name[strings.LastIndexAny(name, ".:")+1:]]; draw != "" {
		return name + " is not supported, but " + draw
	}
	return name + " is not supported; " + listing
}

func functionNames() (names []string) {
	for _, f := range builtin.All() {
		names = append(append(names, f.Name), f.Aliases...)
	}
	for _, r := range builtin.Reductions() {
		names = append(names, r.Name)
	}
	for _, f := range builtin.ArrayFunctions() {
		names = append(names, f.Name)
	}
	return slices.Concat(names, builtin.PreludeNames(), primitiveNames, []string{"index"})
}

func typeNames() (names []string) {
	for _, t := range dtype.All() {
		names = append(names, t.String())
	}
	return names
}
