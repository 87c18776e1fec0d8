package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// lastCall is all that checking and planning depended on. It holds no array, since those
// must stay collectable.
type lastCall struct {
	operands []lastOperand // empty if its plan cannot be reused
	inOrder  []int         // the argument that each operand went to; empty if it has no fast path
	options  codegen.Options
	givesAll bool
}

type lastOperand struct {
	codegen.Operand
	isNew  bool         // an output that the call allocated
	scalar scalar.Value // as it was given
}

func (last *lastCall) forget() { last.operands, last.inOrder = last.operands[:0], last.inOrder[:0] }

// remember notes a call that was given args, and that allocated so many arrays.
func (last *lastCall) remember(b *binding, args []any, allocated int) {
	last.operands = slices.Grow(last.operands, len(b.Operands))[:len(b.Operands)]
	newOutputs := 0
	for i, value := range b.values {
		was := &last.operands[i]
		was.Operand = b.Operands[i]
		was.isNew = value == nil && b.arrays[i] != nil
		was.scalar = scalar.Value{}
		if was.isNew {
			newOutputs++
		} else if value != nil {
			last.inOrder = append(last.inOrder, i)
			was.scalar, _ = scalar.From(value)
		}
	}
	last.options, last.givesAll = b.Options, b.givesAll
	switch {
	case allocated > newOutputs: // the others stand in for what the caller gave
		last.forget()
	case len(args) != len(last.inOrder) || slices.ContainsFunc(args, isNamedOrOption) || b.kernel.onlyCopies:
		last.inOrder = last.inOrder[:0]
	}
}

// matches reports whether a bound call differs from the last in no more than its
// addresses and the values of its scalars.
func (last *lastCall) matches(b *binding) bool {
	if len(last.operands) != len(b.Operands) || last.options != b.Options || last.givesAll != b.givesAll {
		return false
	}
	for i := range last.operands {
		was, now := &last.operands[i], &b.Operands[i]
		if was.isNew && b.values[i] == nil {
			continue
		}
		isSlice := b.arrays[i] != nil && b.arrays[i].buffer == nil
		if was.isNew || isSlice || !was.hasTypeOf(now) || !was.hasShapeOf(&now.Layout) {
			return false
		}
	}
	return true
}

// move points the last call's plan at a for argument i. It reports false if that needs another plan.
func (last *lastCall) move(plan *codegen.Plan, i int, a *Array) bool {
	was := &last.operands[i]
	base, offset := a.buffer.base, a.layout.Offset
	if base == was.Base && offset == was.Layout.Offset {
		return true
	}
	if !plan.Move(i, int(base-was.Base)+(offset-was.Layout.Offset)*a.dtype.Size()) {
		return false
	}
	was.Base, was.Layout.Offset = base, offset
	return true
}

func (was *lastOperand) hasTypeOf(o *codegen.Operand) bool {
	return o.DType == was.DType && o.Scalar == was.Scalar && o.Weak == was.Weak
}

func (was *lastOperand) hasShapeOf(l *codegen.Layout) bool {
	return slices.Equal(l.Shape, was.Layout.Shape) && slices.Equal(l.Strides, was.Layout.Strides)
}
