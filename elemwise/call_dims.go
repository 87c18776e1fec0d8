package elemwise

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file binds core dimensions to axes where each has just one. A kernel that takes rows
// along one dimension can have several axes stand for it, which call_axes.go deals with.

// hasAxisForEachDim reports whether this file is what binds k's dimensions.
func (k *Kernel) hasAxisForEachDim() bool { return !k.parsed.TakesRows() || len(k.dims) > 1 }

const unsized = -1

// pickDims finds each array's core axes, and puts the size of each named dimension in c.core.
func (c *call) pickDims() error {
	if c.axes.All || c.axes.Given && !slices.ContainsFunc(c.args, func(arg codegen.Arg) bool { return len(arg.Dims) == len(c.axes.List) && arg.Dims != nil }) {
		return errorf(ErrArgs, "the call must name one axis for each core dimension of an argument, as %s has %d",
			c.declared(c.firstArray()), len(c.args[c.firstArray()].Dims))
	}
	for range c.kernel.dims {
		c.core = append(c.core, unsized)
	}
	for _, inputs := range [...]bool{true, false} {
		for i, arg := range c.args {
			if arg.Dims != nil && arg.In == inputs && (arg.In || c.arrays[i] != nil) {
				if err := c.bindDims(i); err != nil {
					return err
				}
			}
		}
	}
	for _, given := range c.dims {
		if dim := slices.Index(c.kernel.dims, given.name); c.core[dim] == unsized {
			c.core[dim] = given.size
		}
	}
	if dim := slices.Index(c.core, unsized); dim >= 0 {
		return errorf(ErrShape, "no operand gives core dimension %s a size: pass the output, or give it with Dim(%[1]q, size) or --dim", c.kernel.dims[dim])
	}
	return nil
}

func (c *call) firstArray() int {
	return slices.IndexFunc(c.args, func(arg codegen.Arg) bool { return arg.Dims != nil })
}

// declared spells an argument as the signature has it.
func (c *call) declared(i int) string {
	return c.args[i].Name + "[" + strings.Join(c.args[i].Dims, ",") + "]"
}

// coreRank returns how many of an operand's axes are not among the call's.
func (c *call) coreRank(i int) int {
	if c.args[i].Dims == nil && c.args[i].Out && c.keepDims {
		i = c.firstArray()
	}
	return len(c.args[i].Dims)
}

// namesAxes reports whether the call's axes are those of an operand of some rank. If not, it has its last ones.
func (c *call) namesAxes(i, rank int) bool {
	if !c.axes.Given || len(c.axes.List) != c.coreRank(i) {
		return false
	}
	for j, a := range c.arrays {
		if rank == len(c.axes.List) && c.args[i].In && c.args[j].In && c.args[j].Dims != nil && a != nil && len(a.layout.Shape) > rank {
			return false
		}
	}
	return true
}

// coreAxis returns the axis that an operand's d-th core dimension lies along.
func (c *call) coreAxis(i, rank, d int) int {
	if c.namesAxes(i, rank) {
		return (c.axes.List[d] + rank) % rank
	}
	return rank - c.coreRank(i) + d
}

func (c *call) coreAxes(i int, shape []int) (layout.AxisSet, error) {
	if n := c.coreRank(i); len(shape) < n {
		return 0, errorf(ErrShape, "%q is declared %s, so it needs an array with at least %s", c.args[i].Name, c.declared(i), countAxes(n))
	} else if !c.namesAxes(i, len(shape)) {
		return layout.LastAxes(n, len(shape)), nil
	}
	return c.resolve(i, shape)
}

func countAxes(n int) string {
	if n == 1 {
		return "one axis"
	}
	return strconv.Itoa(n) + " axes"
}

func (c *call) bindDims(i int) (err error) {
	shape := c.operands[i].Layout.Shape
	if c.picked[i], err = c.coreAxes(i, shape); err != nil {
		return err
	}
	for d, name := range c.args[i].Dims {
		size, dim := shape[c.coreAxis(i, len(shape), d)], slices.Index(c.kernel.dims, name)
		switch {
		case dim >= 0 && c.core[dim] == unsized:
			c.core[dim] = size
		case size == c.sizeOf(name):
		case dim < 0:
			return errorf(ErrShape, "%q is declared %s, but has shape %s, with %d in the place of %s", c.args[i].Name, c.declared(i), layout.Format(shape), size, name)
		default:
			return c.errCoreSizes(name, strconv.Itoa(c.core[dim]), c.sizer(name), strconv.Itoa(size), i)
		}
	}
	return nil
}

// sizer returns the argument that gave a dimension its size.
func (c *call) sizer(name string) int {
	first := -1
	for i, arg := range c.args {
		if c.arrays[i] != nil && slices.Contains(arg.Dims, name) && (first < 0 || arg.In && !c.args[first].In) {
			first = i
		}
	}
	return first
}

func (c *call) sizeOf(name string) int {
	if dim := slices.Index(c.kernel.dims, name); dim >= 0 {
		return c.core[dim]
	}
	size, _ := strconv.Atoi(name) // the checker has read it
	return size
}

// checkDimOutput holds an output's axes and its size against what an array can have.
func (c *call) checkDimOutput(i int) error {
	rank := len(c.shape) + c.coreRank(i)
	if rank > layout.MaxRank {
		return errorf(ErrShape, "output %q would have %d axes, past the limit of %d", c.args[i].Name, rank, layout.MaxRank)
	}
	if _, err := c.coreAxes(i, ones[:rank]); err != nil {
		return errorf(ErrShape, "output %q has %s, and the call's axes do not fit that", c.args[i].Name, countAxes(rank))
	}
	c.dimsOutputShape(i)
	if err := layout.CheckShape(c.whole); err != nil {
		return c.about(i, kindError{err, ErrShape})
	}
	return nil
}

// placeInCore returns where an operand's d-th core dimension comes among its core axes.
func (c *call) placeInCore(i, rank, d int) int {
	return bits.OnesCount64(uint64(c.picked[i] & (1<<c.coreAxis(i, rank, d) - 1)))
}

// dimsOutputShape is coreOutputShape for this file's kernels.
func (c *call) dimsOutputShape(i int) {
	n := c.coreRank(i)
	rank, start := len(c.shape)+n, len(c.ints)
	c.picked[i], c.ints = c.outputAxes(i, rank), append(c.ints, ones[:n]...)
	for d, name := range c.args[i].Dims {
		c.ints[start+c.placeInCore(i, rank, d)] = c.sizeOf(name)
	}
	c.whole, c.ints = c.picked[i].Merge(c.whole[:0], c.ints[start:], c.shape), c.ints[:start]
}

// inDimOrder puts an operand's core axes in the order of its dimensions.
func (c *call) inDimOrder(i int, whole, along layout.Layout) {
	for d := range along.Shape {
		axis := c.coreAxis(i, len(whole.Shape), d)
		along.Shape[d], along.Strides[d] = whole.Shape[axis], whole.Strides[axis]
	}
}

// checkDimNames comes before a call's shapes are worked out, and checkDimSizes after.
func (c *call) checkDimNames() error {
	for _, given := range c.dims {
		if !slices.Contains(c.kernel.dims, given.name) {
			return errorf(ErrArgs, "the kernel has no core dimension %q (it has %s)", given.name, cmp.Or(strings.Join(c.kernel.dims, ", "), "none"))
		}
		if given.size < 0 {
			return errorf(ErrShape, "core dimension %s cannot have size %d", given.name, given.size)
		}
	}
	return nil
}

func (c *call) checkDimSizes() error {
	for _, given := range c.dims {
		size := layout.Size(c.core)
		if c.kernel.hasAxisForEachDim() {
			size = c.sizeOf(given.name)
		}
		if i := c.sizer(given.name); size != given.size {
			return errorf(ErrShape, "core dimension %s is given as %d, but is %d in %q of shape %s",
				given.name, given.size, size, c.args[i].Name, layout.Format(c.operands[i].Layout.Shape))
		}
	}
	return nil
}
