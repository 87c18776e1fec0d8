package codegen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/dtype"
)

// Function describes a function that a body can call.
type Function struct {
	Name     string // NumPy's, or else SciPy's or C's
	Aliases  []string
	Operator string // the operator that calls it, if any
	Group    string // such as "Rounding"
	// Inputs is as Python would declare them: "name=default" for one that may be left
	// out, and "*" before those that a body can give only by name.
	Inputs  []string
	Outputs []string
	Types   []dtype.Type // it computes in the first of these that holds all its operands
	Doc     string       // what it gives, with any code between backquotes
	// Signature is that of its ready kernel, for one of the [ArrayFunctions], or one that sorts or searches.
	Signature string
	// Variations names the further ready kernels that fix an option, such as "quantile_lower".
	Variations []string
}

// String returns the function's name and inputs, such as "round(x, decimals=0)".
func (f Function) String() string { return f.Name + "(" + strings.Join(f.Inputs, ", ") + ")" }

// Functions lists the functions of the language, group by group.
func Functions() []Function {
	var list []Function
	for _, f := range builtin.All() {
		list = append(list, describe(f))
	}
	return list
}

// Reductions lists the functions that take a whole array: reductions, scans and len.
func Reductions() []Function {
	var list []Function
	for _, r := range builtin.Reductions() {
		list = append(list, describeReduction(r))
	}
	return list
}

const indexDoc = "the element's coordinate along one of the call's axes that are not core, as a weak integer. " +
	"The axis is a constant, and a negative one counts from the end"

// Lookup finds a function, a reduction, a primitive or index by its name or an alias, so min and max are the
// reductions. The error suggests what may have been meant.
func Lookup(name string) (Function, error) {
	if name == check.IndexName {
		return Function{Name: name, Inputs: []string{"axis"}, Outputs: []string{"out"}, Doc: indexDoc}, nil
	}
	if r := builtin.ReductionNamed(name); r != nil {
		return describeReduction(r), nil
	}
	if p, found := primitiveNamed(name); found {
		return describePrimitive(p), nil
	}
	if o, found := orderKernelNamed(name); found {
		name = o.function
	}
	if f := builtin.ArrayFunctionNamed(name); f != nil {
		return describeArrayFunction(f), nil
	}
	if f := compositeNamed(name); f != nil {
		return describeComposite(f), nil
	}
	f, err := functionNamed(name)
	if err != nil {
		return Function{}, err
	}
	return describe(f), nil
}

// ParseFunction returns the kernel that applies what [Lookup] finds to its inputs.
func ParseFunction(name string) (*Kernel, error) {
	if name == check.IndexName {
		return nil, errors.New(`index can be used only in a body, as in "out = index(0)"`)
	}
	if o, found := orderKernelNamed(name); found {
		return o.parse()
	}
	if r := builtin.ReductionNamed(name); r != nil && !strings.Contains(name, ".") {
		return newKernel(check.ReadyReduction(r))
	}
	if compositeNamed(name) != nil {
		return parseComposite(name)
	}
	if p, found := primitiveNamed(name); found {
		return parsePrimitive(p)
	}
	if f := builtin.ArrayFunctionNamed(name); f != nil {
		if ready, found := f.Kernel(); found {
			return Parse(ready.Signature, ready.Body)
		}
	}
	f, err := functionNamed(name)
	if err != nil {
		return nil, err
	}
	return newKernel(check.Ready(f))
}

func functionNamed(name string) (*builtin.Function, error) {
	if f := builtin.Named(name); f != nil {
		return f, nil
	}
	return nil, fmt.Errorf("no function is named %.40q: %s", name, check.FunctionHint(name))
}

func describeReduction(r *builtin.Reduction) Function {
	f := describe(&builtin.Function{
		Name:    r.Name,
		Group:   "Reductions and scans",
		Doc:     r.Doc,
		Params:  r.Params,
		Results: []string{"out"},
	})
	f.Types = dtype.All()
	return f
}

func describe(f *builtin.Function) Function {
	var inputs []string
	for i, p := range f.Params {
		if p.Keyword && !f.Params[i-1].Keyword {
			inputs = append(inputs, "*")
		}
		inputs = append(inputs, strings.TrimSuffix(p.Name+"="+p.Default, "="))
	}
	return Function{
		Name:     f.Name,
		Aliases:  slices.Clone(f.Aliases),
		Operator: f.Operator,
		Group:    f.Group,
		Inputs:   inputs,
		Outputs:  slices.Clone(f.Results),
		Types:    f.Types(),
		Doc:      f.Doc,
	}
}
