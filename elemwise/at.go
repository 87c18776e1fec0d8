package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// At updates target in place at some indices, as NumPy's ufunc.at does: for each index in
// turn, target[index] = k(target[index], operands...). So an index that repeats
// accumulates, in the same order on every device.
//
// The kernel must have one output. The target stands for that and for the first input, or
// for the argument that is updated in place. The other operands broadcast to the shape of
// target[index], and may be mixed with options.
//
// The index is an integer [*Array], Go slice or scalar, which picks along the first axis, or
// a []any of those, which broadcast together and pick along one axis each. A negative index
// counts from the end. One that is out of range is an [ErrShape] in a Go value, and nothing is
// updated. In an array, or under a mask that does not rule it out, it is skipped, and the
// target has an [ErrFault] until it is written again or [Array.ClearFault] clears it.
func (k *Kernel) At(target *Array, index any, operands ...any) error {
	if err := k.Err(); err != nil {
		return err
	}
	arg, err := k.parsed.Target()
	if err != nil {
		return errs.Mark(err, ErrArgs)
	}
	indices, isList := index.([]any)
	if !isList {
		indices = []any{index}
	}
	if len(indices) == 0 {
		return errs.Newf(ErrArgs, "At needs at least one index")
	}
	// Only the device can tell which indices a mask rules out.
	isMasked := slices.ContainsFunc(operands, is[where])
	shape := target.Shape()
	for axis := 0; axis < min(len(indices), len(shape)) && !isMasked; axis++ {
		if err := checkHostIndex(indices[axis], axis, -shape[axis], shape[axis]); err != nil {
			return err
		}
	}

	c := newCall(k, false)
	defer c.end()
	c.Indices, c.given.indices = len(indices), indices
	return c.run(append([]any{Named(k.args[arg].Name, target)}, operands...))
}

// checkHostIndex refuses a Go slice or scalar that has an integer below lowest, or not below size.
func checkHostIndex(index any, axis, lowest, size int) error {
	host := asHostSlice(index)
	if v, _ := scalar.From(index); v.DType != 0 {
		host = hostSlice{v.DType, bytesOf(v.Bits[:])[:v.DType.Size()]}
	}
	if err := scalar.CheckIndices(host.dtype, host.data, axis, lowest, size); err != nil {
		return errs.Mark(err, ErrShape)
	}
	return nil
}

// bindTarget makes the operand of the input that At updates the output's too.
func (b *binding) bindTarget() (err error) {
	if b.target, err = b.kernel.parsed.Target(); err != nil {
		return errs.Mark(err, ErrArgs)
	}
	out := b.kernel.outputs[0]
	if out != b.target && b.values[out] != nil {
		return errs.Newf(ErrArgs, "At updates %q in place, so it takes no operand for %q",
			b.Args[b.target].Name, b.Args[out].Name)
	}
	b.values[out] = b.values[b.target]
	return nil
}
