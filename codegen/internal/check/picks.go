package check

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// ReadyPick returns a pick's kernel. One that ranks has no body, but a skeleton of its own.
func ReadyPick(p *builtin.Pick) (*Kernel, error) {
	if p.Ranking == 0 {
		k, err := New("x[n,m], indices -> out[m]", "out = x[indices]")
		if err == nil {
			k.picks = p
		}
		return k, err
	}
	k := &Kernel{Dims: []string{"n", "k"}, Shaped: true, picks: p}
	k.addArg(&syntax.Name{Text: p.Inputs[0]}, Arg{In: true, Array: true, Dims: []string{"n"}})
	for _, name := range p.Outputs {
		k.addArg(&syntax.Name{Text: name}, Arg{Out: true, Array: true, Dims: []string{"k"}})
	}
	return k, nil
}

func (k *Kernel) lowerPick(operands []Operand, options Options) (*Program, error) {
	switch {
	case options.Masked:
		return nil, fmt.Errorf("%w: %s takes no mask", ErrArgs, k.picks.Name)
	case options.DType != 0:
		return nil, fmt.Errorf("%w: %s keeps the elements' type, so it takes no result type", ErrArgs, k.picks.Name)
	case k.picks.Ranking == 0:
		return k.lowerTake(operands, options)
	case operands[0].DType.Kind() == dtype.Complex:
		return nil, fmt.Errorf("%w: %s does not rank complex numbers: rank their abs or their real parts", ErrType, k.picks.Name)
	}
	p := &Program{Ranking: k.picks.Ranking}
	for i, t := range [...]dtype.Type{operands[0].DType, operands[0].DType, dtype.Int64} {
		arg := k.Args[i]
		if given := operands[i].DType; given != 0 && given != t {
			return nil, fmt.Errorf("%w: output %q must be of %s, not %s", ErrType, arg.Name, t, given)
		}
		p.Args = append(p.Args, ir.Arg{Var: &ir.Var{Typed: typed(t), Name: arg.Name}, In: arg.In, Out: arg.Out, Array: true})
	}
	return p, nil
}

// lowerTake keeps the body's text out of the errors, since it is not the user's.
func (k *Kernel) lowerTake(operands []Operand, options Options) (*Program, error) {
	if kind := operands[1].DType.Kind(); kind != dtype.Signed && kind != dtype.Unsigned {
		return nil, fmt.Errorf("%w: the indices to take must be integers, not %s", ErrType, operands[1].DType)
	}
	p, err := k.lower(operands, options, k.bindTypeVars(operands), forced{})
	if err != nil {
		return nil, err
	}
	index := firstDetail
	if operands[1].DType == dtype.Uint64 {
		index = unsignedDetail
	}
	for i := range p.Faults {
		p.Faults[i] = syntax.Problemf(syntax.Nowhere, "index %s is out of range for the axis to take from, which has size %s", index, secondDetail)
	}
	return p, nil
}
