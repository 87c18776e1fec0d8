package codegen

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
)

// This file has the ready kernels that sort and search. Each is a generalized ufunc that calls its function on
// vectors. Its text is made for the operands that a call gives, and [shapes.Views] gives the call NumPy's axes.

const orderGroup = "Sorting and searching"

// orderKernel is one of them.
type orderKernel struct {
	rule shapes.ViewRule
	// An input with the dimension k may be one number instead, and the signature then has no k.
	signature string
	optional  []string
	// A call cannot pass a word, so a kernel's name may end in one, as in quantile_lower. These are their operands.
	words map[string]string

	body string // if it is not just a call of the function

	function, option string
}

var (
	descending = map[string]string{"descending": "descending=true"}
	methods    = map[string]string{
		"linear": "method='linear'", "lower": "method='lower'", "higher": "method='higher'",
		"nearest": "method='nearest'", "midpoint": "method='midpoint'",
	}

	sortKernel      = orderKernel{signature: "a[n] -> out[n]", words: descending}
	partitionKernel = orderKernel{rule: shapes.ViewRule{Picks: 1}, signature: "a[n], kth[k] -> out[n]"}
	medianKernel    = orderKernel{rule: shapes.ViewRule{Use: shapes.Reduces}, signature: "a[n] -> out"}
	quantileKernel  = orderKernel{
		rule: shapes.ViewRule{Use: shapes.Reduces, Picks: 1}, signature: "a[n], q[k] -> out[k]", words: methods,
	}
)

var orderKernels = map[string]orderKernel{
	"sort": sortKernel, "argsort": sortKernel,
	"partition": partitionKernel, "argpartition": partitionKernel,
	"median": medianKernel, "nanmedian": medianKernel,
	"quantile": quantileKernel, "nanquantile": quantileKernel,
	"percentile": quantileKernel, "nanpercentile": quantileKernel,
	"lexsort": {
		rule:      shapes.ViewRule{Use: shapes.SortsByKeys},
		signature: "keys[m,n] -> out[n]",
		// The function needs a fixed number of keys.
		body: "order = argsort(keys[0])\nfor _, key := range keys[1:] { order = order[argsort(key[order])] }\nout = order",
	},
	"searchsorted": {
		rule:      shapes.ViewRule{Use: shapes.Maps, Array: 1},
		signature: "a[n], v[k], sorter[n] -> out[k]",
		optional:  []string{"sorter"},
		words:     map[string]string{"left": "side='left'", "right": "side='right'"},
	},
	"digitize": {
		rule:      shapes.ViewRule{Use: shapes.Maps},
		signature: "x[k], bins[n] -> out[k]",
		words:     map[string]string{"right": "right=true"},
	},
	"interp": {
		rule:      shapes.ViewRule{Use: shapes.Maps},
		signature: "x[k], xp[n], fp[n], left, right, period -> out[k]",
		optional:  []string{"left", "right", "period"},
	},
}

func orderKernelNamed(name string) (_ *orderKernel, found bool) {
	function, word, hasWord := strings.Cut(name, "_")
	o, found := orderKernels[function]
	o.function, o.option = function, o.words[word]
	return &o, found && (!hasWord || o.option != "")
}

// withOrderKernel completes the description of a function that has one.
func withOrderKernel(f Function) Function {
	o, found := orderKernelNamed(f.Name)
	if !found {
		return f
	}
	f.Group, f.Signature = orderGroup, o.signature
	for _, word := range slices.Sorted(maps.Keys(o.words)) {
		f.Variations = append(f.Variations, f.Name+"_"+word)
	}
	if o.function != "interp" {
		f.Types = slices.DeleteFunc(dtype.All(), func(t dtype.Type) bool { return t.Kind() == dtype.Complex })
	}
	return f
}

// parse returns the kernel that callers see, which has all the arguments and no body.
func (o *orderKernel) parse() (*Kernel, error) {
	k, err := newKernel(check.Declare(o.signature))
	if err != nil {
		return nil, err
	}
	for i, arg := range k.parsed.Args {
		k.parsed.Args[i].Optional = slices.Contains(o.optional, arg.Name)
	}
	k.order = o
	return k, nil
}

// text spells the kernel for some operands.
func (o *orderKernel) text(args []Arg, operands []Operand) (signature, body string) {
	signature = o.signature
	var texts []string
	for i, arg := range args {
		switch given := &operands[i]; {
		case arg.Out:
		case arg.Optional && given.DType == 0:
			signature = strings.Replace(signature, arg.Name+"[n]", arg.Name, 1)
		case arg.Optional:
			texts = append(texts, arg.Name+"="+arg.Name)
		default:
			texts = append(texts, arg.Name)
			if (given.Scalar || given.Weak) && slices.Contains(arg.Dims, "k") {
				signature = strings.ReplaceAll(signature, "[k]", "")
			}
		}
	}
	if o.option != "" {
		texts = append(texts, o.option)
	}
	return signature, cmp.Or(o.body, "out = "+o.function+"("+strings.Join(texts, ", ")+")")
}

func (o *orderKernel) check(args []Arg, operands []Operand, options CheckOptions) (*Program, error) {
	k, err := Parse(o.text(args, operands))
	if err != nil {
		return nil, err
	}
	if err := refuseMaskAndDType(o.function, options); err != nil {
		return nil, err
	}
	operands = slices.Clone(operands)
	for i, arg := range args {
		if arg.Optional && operands[i].DType == 0 {
			operands[i] = shapes.Absent
		}
	}
	p, err := k.Check(operands, options)
	if err != nil {
		return nil, err
	}
	p.program = viewedProgram{p.program, o.rule, k.Args()}
	return p, nil
}

func refuseMaskAndDType(name string, options CheckOptions) error {
	switch {
	case options.Masked:
		return errs.Newf(ErrArgs, "%s takes no mask", name)
	case options.DType != 0:
		return errs.Newf(ErrArgs, "%s takes no result type: to convert its result, pass an output", name)
	}
	return nil
}

// viewedProgram plans its calls with views of their operands.
type viewedProgram struct {
	kind.Program
	rule shapes.ViewRule
	args []Arg
}

func (p viewedProgram) NewPlanner() Planner {
	return shapes.NewViews(p.rule, p.Program.NewPlanner(), p.args)
}

// InPlace is false, since the program has not seen these layouts.
func (viewedProgram) InPlace(int, int, Layout, Layout) bool { return false }
