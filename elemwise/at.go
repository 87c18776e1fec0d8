package elemwise

import (
	"encoding/binary"
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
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
		return kindError{err, ErrArgs}
	}
	indices, isList := index.([]any)
	if !isList {
		indices = []any{index}
	}
	if len(indices) == 0 {
		return errorf(ErrArgs, "At needs at least one index")
	}
	// Only the device can tell which indices a mask rules out.
	shape, isMasked := target.Shape(), slices.ContainsFunc(operands, func(x any) bool { _, is := x.(where); return is })
	for axis := 0; axis < min(len(indices), len(shape)) && !isMasked; axis++ {
		if err := checkHostIndex(indices[axis], axis, -shape[axis], shape[axis]); err != nil {
			return err
		}
	}

	c := newCall(k, false)
	defer c.end()
	c.indices = indices
	return c.run(append([]any{Named(k.args[arg].Name, target)}, operands...))
}

// checkHostIndex refuses a Go slice or scalar that has an integer below least, or not below size.
func checkHostIndex(index any, axis, least, size int) error {
	host := asHostSlice(index)
	if v, _ := scalar.From(index); v.DType != 0 {
		host = hostSlice{v.DType, bytesOf(v.Bits[:])[:v.DType.Size()]}
	}
	if !isInteger(host.dtype) {
		return nil
	}
	unused := 64 - 8*host.dtype.Size()
	for element := range slices.Chunk(host.data, host.dtype.Size()) {
		var word [8]byte
		copy(word[:], element)
		v := scalar.Value{DType: host.dtype, Weak: true, Bits: [2]uint64{binary.LittleEndian.Uint64(word[:])}}
		if host.dtype.Kind() == dtype.Signed {
			v.Bits[0] = uint64(int64(v.Bits[0]) << unused >> unused)
		}
		if n := v.Bits[0]; n >= uint64(size) && (v.Sign() >= 0 || int64(n) < int64(least)) {
			return errorf(ErrShape, "index %s is out of range for axis %d, which has size %d", v, axis, size)
		}
	}
	return nil
}

func isInteger(t dtype.Type) bool { return t.Kind() == dtype.Signed || t.Kind() == dtype.Unsigned }

// bindTarget makes the operand of the input that At updates the output's too.
func (c *call) bindTarget() (err error) {
	if c.target, err = c.kernel.parsed.Target(); err != nil {
		return kindError{err, ErrArgs}
	}
	out := c.kernel.outputs[0]
	if out != c.target && c.values[out] != nil {
		return errorf(ErrArgs, "At updates %q in place, so it takes no operand for %q", c.args[c.target].Name, c.args[out].Name)
	}
	c.values[out] = c.values[c.target]
	return nil
}

// broadcastAt makes the call's shape that of target[index].
func (c *call) broadcastAt() error {
	target, first := c.arrays[c.target].layout.Shape, len(c.args)-len(c.indices)
	if len(c.indices) > len(target) {
		return errorf(ErrShape, "At was given an index for %d axes, but %q has shape %s", len(c.indices), c.args[c.target].Name, layout.Format(target))
	}
	for i := first; i < len(c.args); i++ {
		if t := c.operands[i].DType; t == dtype.Bool {
			return c.about(i, errorf(ErrType, "an index must be of integers: to update the elements that a mask picks, use Run with Where"))
		} else if !isInteger(t) {
			return c.about(i, errorf(ErrType, "an index must be of integers, not %s", t))
		}
		var ok bool
		if c.shape, ok = layout.Broadcast(c.shape, c.operands[i].Layout.Shape); !ok {
			return errorf(ErrShape, "%q of shape %s does not broadcast with the indices before it",
				kernelfile.IndexName(i-first), layout.Format(c.operands[i].Layout.Shape))
		}
	}
	c.shape = append(c.shape, target[len(c.indices):]...)
	if err := layout.CheckShape(c.shape); err != nil {
		return errorf(ErrShape, "the indices pick too much: %w", err)
	}
	for i, o := range c.operands[:first] {
		if i != c.target && !c.args[i].Out && !layout.Broadcasts(o.Layout.Shape, c.shape) {
			return errorf(ErrShape, "%q of shape %s does not broadcast to %s, which is the shape that the indices pick",
				c.args[i].Name, layout.Format(o.Layout.Shape), layout.Format(c.shape))
		}
	}
	return nil
}
