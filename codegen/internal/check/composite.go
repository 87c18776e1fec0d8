package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file has the ready kernels of the prelude's reductions. Like sum's, each takes one row, which stands for the
// axes that a call names. Its body is a call of its function, with just the operands that were given.

// Composite is how such a kernel's shapes differ from sum's.
type Composite struct {
	KeepsShape  bool   // its result has the shape of its array
	Scans       bool   // likewise, but that over all the axes it is a vector
	Second      string // the parameter that is a second array, if any
	SecondShape SecondShape
	OneAxisWith string // a parameter that would make several axes a matrix, which a row cannot stand for

	function *syntax.Func
}

// SecondShape is the rule for the shape of a second array.
type SecondShape uint8

// The rules.
const (
	Broadcasts SecondShape = iota
	Weighs                 // it is the first array's, or that of the one axis that is named
	Compared               // if it is not the first array's, the two are unequal
)

// composites has those that differ at all.
var composites = map[string]Composite{
	"norm":        {OneAxisWith: "ord"},
	"logsumexp":   {Second: "b"},
	"softmax":     {KeepsShape: true},
	"log_softmax": {KeepsShape: true},
	"average":     {Second: "weights", SecondShape: Weighs},
	"allclose":    {Second: "b"},
	"array_equal": {Second: "a2", SecondShape: Compared},
	"nancumsum":   {Scans: true},
	"nancumprod":  {Scans: true},
}

// notOperands are the parameters that a call's options give, and those that would change the number of results.
var notOperands = []string{"axis", "keepdims", "dtype", "where", "returned", "return_sign"}

// ReadyComposite returns the kernel that applies one of the prelude's reductions.
func ReadyComposite(f *syntax.Func) *Kernel {
	composite := composites[f.Name.Text]
	composite.function = f
	k := &Kernel{RowDim: unnamed, Composite: &composite}
	for i, p := range f.Params {
		if name := p.Name.Text; !slices.Contains(notOperands, name) {
			isArray := i == 0 || name == composite.Second
			k.addArg(p.Name, Arg{In: true, Array: isArray, Optional: p.Default != nil, Initial: name == "initial"})
		}
	}
	k.addArg(&syntax.Name{Text: "out"}, Arg{Out: true, Array: composite.KeepsShape || composite.Scans})
	return k
}

func (c *Composite) takes(param string) bool {
	return slices.ContainsFunc(c.function.Params, func(p syntax.Param) bool { return p.Name.Text == param })
}

// callText spells the body for some operands and options.
func (k *Kernel) callText(operands []Operand, options Options) (string, error) {
	composite, name := k.Composite, k.Composite.function.Name.Text
	var texts []string
	for i, arg := range k.Args {
		switch {
		case arg.Out || operands[i].DType == 0:
		case arg.Optional:
			texts = append(texts, arg.Name+"="+arg.Name)
		default:
			texts = append(texts, arg.Name)
		}
	}
	switch {
	case options.Masked && !composite.takes("where"):
		return "", fmt.Errorf("%w: %s takes no mask", ErrArgs, name)
	case options.DType != 0 && !composite.takes("dtype"):
		return "", fmt.Errorf("%w: %s takes no result type: to convert its result, pass an output", ErrArgs, name)
	}
	if options.Masked {
		texts = append(texts, "where=mask")
	}
	if options.DType != 0 {
		texts = append(texts, "dtype="+options.DType.String())
	}
	return "out = " + name + "(" + strings.Join(texts, ", ") + ")", nil
}

func (k *Kernel) lowerComposite(operands []Operand, options Options) (_ *Program, err error) {
	text, err := k.callText(operands, options)
	if err != nil {
		return nil, err
	}
	called := *k
	if called.body, err = syntax.ParseBody(text, true, nil); err != nil {
		return nil, err
	}
	called.uses = findUses(called.body)
	defer called.body.Catch(&err)

	c, use, inputs := called.begin(operands, options, k.Composite.function.Name.Text)
	if options.Masked {
		c.env.set("mask", binding{value: value{valueType: strongBool, expr: use.where, extent: array}})
	}
	c.run(nil, called.body.Stmts)
	return c.end(operands, inputs, []value{c.result("out")})
}
