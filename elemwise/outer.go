package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Outer is [Kernel.Call] on every pair of an element of the first input and one of the
// second, as NumPy's ufunc.outer is. The result has the first's axes and then the second's.
func (k *Kernel) Outer(args ...any) (*Array, error) {
	if len(k.self().outputs) > 1 {
		return nil, k.errOutputs("OuterAll")
	}
	return k.Call(append(slices.Clip(args), outer{})...)
}

// OuterAll is [Kernel.Outer] for any number of outputs.
func (k *Kernel) OuterAll(args ...any) ([]*Array, error) {
	return k.CallAll(append(slices.Clip(args), outer{})...)
}

type outer struct{}

func (outer) apply(o *options) { o.Outer = true }

// spreadOuter gives the first input an axis of size 1 for each of the second's.
func (b *binding) spreadOuter() error {
	var inputs []int
	isInput := func(i int) bool { return b.Args[i].In && !b.Args[i].Optional && i < len(b.kernel.args) }
	for i := range b.Args {
		if isInput(i) {
			inputs = append(inputs, i)
		}
	}
	if len(inputs) != 2 {
		return errs.Newf(ErrArgs, "Outer needs a kernel with two inputs, and this one has %d (%s)",
			len(inputs), b.names(isInput))
	}
	first, second := b.arrays[inputs[0]], b.arrays[inputs[1]]
	if first == nil || second == nil {
		return nil
	}
	newAxes := slices.Repeat([]layout.Index{{Kind: layout.NewAxis}}, len(second.layout.Shape))
	spread := first.view(func(l layout.Layout) (layout.Layout, error) {
		return l.Index(append([]layout.Index{{Kind: layout.Ellipsis}}, newAxes...))
	})
	b.setArray(inputs[0], spread)
	return spread.err
}
