package elemwise

import (
	"errors"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// maxMixedSizes is the most integers whose spellings are warmed in every combination.
const maxMixedSizes = 3

// sizePrograms returns what the call would run with arrays in the place of the scalars that its sizes come from, or
// the other way round. The host computes a size from a scalar and the device from an array, so their sources differ.
func (c *call) sizePrograms(given []codegen.Operand) (programs []*program) {
	if !c.kernel.hasCore() {
		return nil
	}
	scalars := slices.Clone(given)
	for i, arg := range c.kernel.args {
		scalars[i].Scalar = given[i].Scalar || arg.Dims == nil && !arg.Out
	}
	known, err := c.kernel.program(scalars, c.program.options)
	if err != nil {
		return nil
	}
	var sizes []int
	for i := range given {
		if known.SizesFrom(i) {
			sizes = append(sizes, i)
		}
	}
	for _, arrays := range spellings(len(sizes)) {
		operands := slices.Clone(given)
		for bit, i := range sizes {
			operands[i] = scalars[i]
			if arrays>>bit&1 != 0 {
				operands[i] = codegen.Operand{DType: given[i].DType}
			}
		}
		if p, err := c.kernel.program(operands, c.program.options); err == nil {
			programs = append(programs, p)
		}
	}
	return programs
}

// spellings lists ways to spell so many integers. Each has a bit for those that are arrays.
func spellings(n int) (choices []uint64) {
	if n > maxMixedSizes {
		return []uint64{0, ^uint64(0)}
	}
	for choice := range uint64(1) << n {
		choices = append(choices, choice)
	}
	return choices
}

// withSizesThatFit is for a call whose operands are made up, and are its inputs in order. If the sizes that come from
// its scalars do not suit the body, it has arrays in their place, whose values no plan looks at.
func withSizesThatFit(k *Kernel, args []any) []any {
	c := newCall(k, false)
	defer c.end()
	if !k.hasCore() || !errors.Is(c.dryRun(args), ErrShape) || c.program == nil {
		return args
	}
	args = slices.Clone(args)
	place := 0
	for i, arg := range k.args {
		if !arg.In || arg.Optional {
			continue
		}
		if v, isTyped := args[place].(scalar.Value); isTyped && c.program.SizesFrom(i) {
			args[place] = Placeholder(v.DType)
		}
		place++
	}
	return args
}
