package shapes

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Dims is NumPy's rule for a generalized ufunc: each core dimension has one axis.
type Dims struct {
	Cores
	solver       // which has no body, unless the rule comes from NewDims
	sizes  []int // of an output's core
}

const unsized = -1

// Resolve finds the call's shape, and puts the size of each named dimension in Core.
func (d *Dims) Resolve(c *kind.Call) error {
	if err := d.Start(c, false); err != nil {
		return err
	}
	if err := d.checkAxisCount(); err != nil {
		return err
	}
	if err := d.findSizes(); err != nil {
		return err
	}
	if err := d.CheckGivenSizes(d.sizeOf); err != nil {
		return err
	}
	if err := d.BroadcastInputs(); err != nil {
		return err
	}
	if err := d.BroadcastOutputs(d.outputAxes); err != nil {
		return err
	}
	if err := d.CheckCount(); err != nil {
		return err
	}
	for _, out := range d.Kernel.Outputs {
		if err := d.checkOutput(out); err != nil {
			return err
		}
	}
	return nil
}

// OutputLayout returns that of a new output.
func (d *Dims) OutputLayout(out int) layout.Layout {
	return d.NewOutput(out, d.outputShape(out), false)
}

// Split also puts each operand's core axes in the order of its dimensions.
func (d *Dims) Split() []kind.Operand {
	operands := d.Cores.Split()
	for i := range operands {
		whole, along := &d.Call.Operands[i].Layout, &operands[i].Along
		for dim := range along.Shape {
			axis := d.axisOf(i, len(whole.Shape), dim)
			along.Shape[dim], along.Strides[dim] = whole.Shape[axis], whole.Strides[axis]
		}
	}
	return operands
}

func (d *Dims) checkAxisCount() error {
	axes, args := d.Call.Axes, d.Call.Args
	fits := func(arg kind.Arg) bool { return arg.Dims != nil && len(arg.Dims) == axes.List.Len() }
	if axes.All || axes.Given && !slices.ContainsFunc(args, fits) {
		first := d.firstWithCore()
		return errs.Newf(kind.ErrArgs, "the call must name one axis for each core dimension of an argument, as %s has %d",
			d.declared(first), len(args[first].Dims))
	}
	return nil
}

// findSizes takes each dimension's size from the inputs, or else the outputs, or else the options.
func (d *Dims) findSizes() error {
	names := d.Kernel.Dims
	for range names {
		d.Core = append(d.Core, unsized)
	}
	for _, inputs := range [...]bool{true, false} {
		for i, arg := range d.Call.Args {
			if arg.Dims != nil && arg.In == inputs && (arg.In || d.Call.Operands[i].IsArray()) {
				if err := d.bind(i); err != nil {
					return err
				}
			}
		}
	}
	for name, size := range d.Call.Dims.All() {
		if dim := slices.Index(names, name); d.Core[dim] == unsized {
			d.Core[dim] = size
		}
	}
	if d.body != nil {
		return d.solve()
	}
	if dim := slices.Index(d.Core, unsized); dim >= 0 {
		return errNoSize(names[dim])
	}
	return nil
}

func errNoSize(dim string) error {
	return Errorf("no operand gives core dimension %s a size: "+
		"pass the output, or give it with Dim(%[1]q, size) or --dim", dim)
}

// bind finds an operand's core axes, and gives their sizes to its dimensions.
func (d *Dims) bind(i int) (err error) {
	arg, shape := &d.Call.Args[i], d.Call.Operands[i].Layout.Shape
	if d.CoreAxes[i], err = d.coreAxes(i, shape); err != nil {
		return err
	}
	for place, name := range arg.Dims {
		size, dim := shape[d.axisOf(i, len(shape), place)], slices.Index(d.Kernel.Dims, name)
		switch {
		case d.isComputed(i, place):
		case dim >= 0 && d.Core[dim] == unsized:
			d.Core[dim] = size
		case size == d.sizeOf(name):
		case dim < 0:
			return Errorf("%q is declared %s, but has shape %s, with %d in the place of %s",
				arg.Name, d.declared(i), layout.Format(shape), size, name)
		default:
			return d.UnequalSizes(name, strconv.Itoa(d.Core[dim]), d.sizedBy(name), strconv.Itoa(size), i)
		}
	}
	return nil
}

func (d *Dims) isComputed(i, place int) bool {
	return d.body != nil && d.Kernel.Args[i].Computed[place]
}

func (d *Dims) sizeOf(name string) int {
	if dim := slices.Index(d.Kernel.Dims, name); dim >= 0 {
		return d.Core[dim]
	}
	size, _ := strconv.Atoi(name) // the checker has read it
	return size
}

func (d *Dims) firstWithCore() int {
	return slices.IndexFunc(d.Call.Args, func(arg kind.Arg) bool { return arg.Dims != nil })
}

// declared spells an argument as the signature has it.
func (d *Dims) declared(i int) string {
	return d.Call.Args[i].Name + "[" + strings.Join(d.Call.Args[i].Dims, ",") + "]"
}

// coreRank returns how many of an operand's axes are not among the call's.
func (d *Dims) coreRank(i int) int {
	if arg := &d.Call.Args[i]; arg.Dims == nil && arg.Out && d.Call.KeepDims {
		i = d.firstWithCore()
	}
	return len(d.Call.Args[i].Dims)
}

// namesAxes reports whether the call's axes are those of an operand of some rank. If not, it has its last ones.
func (d *Dims) namesAxes(i, rank int) bool {
	c := d.Call
	if !c.Axes.Given || c.Axes.List.Len() != d.coreRank(i) {
		return false
	}
	if rank != c.Axes.List.Len() || !c.Args[i].In {
		return true
	}
	// An input with no other axes is all core, if another has more.
	for j, other := range c.Args {
		if other.In && other.Dims != nil && len(c.Operands[j].Layout.Shape) > rank {
			return false
		}
	}
	return true
}

// axisOf returns the axis that one of an operand's core dimensions lies along.
func (d *Dims) axisOf(i, rank, place int) int {
	if d.namesAxes(i, rank) {
		return (d.Call.Axes.List.At(place) + rank) % rank
	}
	return rank - d.coreRank(i) + place
}

func (d *Dims) coreAxes(i int, shape []int) (layout.AxisSet, error) {
	n := d.coreRank(i)
	if len(shape) < n {
		return 0, Errorf("%q is declared %s, so it needs an array with at least %s",
			d.Call.Args[i].Name, d.declared(i), countAxes(n))
	}
	if !d.namesAxes(i, len(shape)) {
		return layout.LastAxes(n, len(shape)), nil
	}
	return d.ResolveAxes(i, shape, -1)
}

func countAxes(n int) string {
	if n == 1 {
		return "one axis"
	}
	return strconv.Itoa(n) + " axes"
}

// outputAxes returns those of an output that stand for its dimensions, or for where the reduced ones were.
func (d *Dims) outputAxes(out, rank int) layout.AxisSet {
	set, _ := d.coreAxes(out, Ones[:rank]) // which checkOutput checks
	return set
}

// checkOutput holds an output's axes and its size against what an array can have, and against any that was given.
func (d *Dims) checkOutput(out int) error {
	name, rank := d.Call.Args[out].Name, len(d.Shape)+d.coreRank(out)
	if rank > layout.MaxRank {
		return Errorf("output %q would have %d axes, past the limit of %d", name, rank, layout.MaxRank)
	}
	if _, err := d.coreAxes(out, Ones[:rank]); err != nil {
		return Errorf("output %q has %s, and the call's axes do not fit that", name, countAxes(rank))
	}
	shape := d.outputShape(out)
	if err := layout.CheckShape(shape); err != nil {
		return d.Call.About(out, errs.Mark(err, kind.ErrShape))
	}
	return d.CheckOutput(out, shape)
}

// outputShape finds an output's core axes, and returns the shape that it must have.
func (d *Dims) outputShape(out int) []int {
	n := d.coreRank(out)
	rank := len(d.Shape) + n
	d.CoreAxes[out] = d.outputAxes(out, rank)
	d.sizes = append(d.sizes[:0], Ones[:n]...)
	for place, name := range d.Call.Args[out].Dims {
		before := d.CoreAxes[out] & (1<<d.axisOf(out, rank, place) - 1)
		size := &d.sizes[bits.OnesCount64(uint64(before))]
		if d.isComputed(out, place) {
			*size = int(d.shapeOf(out)[place].Value(d.values))
		} else {
			*size = d.sizeOf(name)
		}
	}
	d.Whole = d.CoreAxes[out].Merge(d.Whole[:0], d.sizes, d.Shape)
	return d.Whole
}
