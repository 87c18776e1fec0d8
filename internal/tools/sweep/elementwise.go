package sweep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// elementwise returns a call on one, two or three inputs, whose new output has the given shape.
func (d *draw) elementwise(shape []int, inputs ...string) call {
	operands := map[string]string{}
	for i, text := range inputs {
		operands["abc"[i:i+1]] = text
	}
	body := [...]string{"out = a", "out = a + b", "out = a*b + c"}[len(inputs)-1]
	entry := kernelfile.Entry{Definition: kernelfile.Definition{Body: body}, Operands: operands}
	return call{entry, layout.Size(shape) * d.dtype.Size()}
}

// withView copies a view, or adds it to a contiguous array or to another of its kind.
func (d *draw) withView(shape []int, view func() string) call {
	switch d.IntN(3) {
	case 0:
		return d.elementwise(shape, view())
	case 1:
		return d.elementwise(shape, view(), d.array(shape...))
	}
	return d.elementwise(shape, view(), view())
}

// repeating returns an array that broadcasts to shape along the marked axes.
func (d *draw) repeating(shape []int, marked []bool) string {
	shape = slices.Clone(shape)
	for axis := range shape {
		if marked[axis] {
			shape[axis] = 1
		}
	}
	return d.array(shape...)
}

// broadcasting repeats b along some axes, and perhaps a along some of the others.
func (d *draw) broadcasting(shape []int) call {
	rank := len(shape)
	inB, inA := d.someAxes(rank), d.someAxes(rank)
	both := d.oneIn(3)
	for axis := range inA {
		inA[axis] = both && inA[axis] && !inB[axis]
	}
	inputs := []string{d.repeating(shape, inA), d.repeating(shape, inB)}
	if d.oneIn(4) {
		inputs = append(inputs, d.repeating(shape, d.someAxes(rank)))
	}
	return d.elementwise(shape, inputs...)
}

func broadcast(d *draw) call { return d.broadcasting(d.shape(d.between(1, 6), 2)) }

func oddInner(d *draw) call { return d.broadcasting(d.endingIn(3, d.logUniform(17, 999)|1)) }

func shortInner(d *draw) call {
	inner := d.logUniform(2, 15)
	shape := d.endingIn(3, inner)
	outer := shape[:len(shape)-1]
	switch d.IntN(3) {
	case 0:
		return d.elementwise(shape, d.array(shape...), d.array(inner))
	case 1:
		return d.elementwise(shape, d.array(shape...), d.array(slices.Concat(outer, []int{1})...))
	}
	return d.withView(shape, func() string {
		return fmt.Sprintf("%s[..., :%d]", d.array(slices.Concat(outer, []int{inner + d.between(1, 3)})...), inner)
	})
}

// transposing reads an array whose axis axes[i] is the output's axis i.
func (d *draw) transposing(shape, axes []int) call {
	stored, texts := make([]int, len(shape)), make([]string, len(shape))
	for i, axis := range axes {
		stored[axis], texts[i] = shape[i], fmt.Sprint(axis)
	}
	inputs := []string{d.array(stored...) + ".transpose(" + strings.Join(texts, ",") + ")"}
	if d.oneIn(2) {
		inputs = slices.Insert(inputs, 0, d.array(shape...))
	}
	c := d.elementwise(shape, inputs...)
	c.Order = "C"
	return c
}

func (d *draw) swappingLastTwo(shape []int) call {
	rank := len(shape)
	axes := []int{0, 1, 2, 3}[:rank]
	axes[rank-2], axes[rank-1] = rank-1, rank-2
	return d.transposing(shape, axes)
}

// batch draws up to two axes to go before those that are swapped.
func (d *draw) batch() []int {
	sizes := make([]int, pick(d, 0, 0, 1, 1, 2))
	for i := range sizes {
		sizes[i] = d.size(2, 1024>>(4*(len(sizes)-1)))
	}
	return sizes
}

func transposed(d *draw) call {
	batch := d.batch()
	return d.swappingLastTwo(slices.Concat(batch, d.shape(2, 32, batch...)))
}

func shortSwap(d *draw) call {
	shape := append(d.batch(), d.logUniform(2, 31))
	long := d.shape(1, 32, shape...)
	return d.swappingLastTwo(slices.Insert(shape, len(shape)-d.IntN(2), long...))
}

func permuted(d *draw) call {
	rank := d.between(3, 6)
	shape := make([]int, d.between(0, rank-2))
	for i := range shape {
		shape[i] = d.logUniform(2, 8)
	}
	shape = append(shape, d.shape(rank-len(shape), 2, shape...)...)
	d.Shuffle(rank, func(i, j int) { shape[i], shape[j] = shape[j], shape[i] })
	axes := d.Perm(rank)
	for slices.IsSorted(axes) {
		axes = d.Perm(rank)
	}
	return d.transposing(shape, axes)
}

// sliced returns a view of the given shape. For each axis, cut gives the array's size and the slice.
func (d *draw) sliced(shape []int, cut func(axis, size int) (int, string)) string {
	stored, texts := make([]int, len(shape)), make([]string, len(shape))
	for axis, size := range shape {
		stored[axis], texts[axis] = cut(axis, size)
	}
	return d.array(stored...) + "[" + strings.Join(texts, ", ") + "]"
}

func misaligned(d *draw) call {
	shape := d.shape(d.between(1, 4), 16)
	view := func() string {
		return d.sliced(shape, func(axis, size int) (int, string) {
			if axis < len(shape)-1 && !d.oneIn(3) {
				return size, ":"
			}
			before, after := d.between(1, 3), d.between(0, 3)
			if after == 0 {
				return before + size, fmt.Sprintf("%d:", before)
			}
			return before + size + after, fmt.Sprintf("%d:-%d", before, after)
		})
	}
	c := d.withView(shape, view)
	if d.oneIn(3) {
		c.Operands["out"], c.newBytes = view(), 0
	}
	return c
}

func stepped(d *draw) call {
	rank := d.between(1, 4)
	shape, steps := d.shape(rank, 2), slices.Repeat([]int{1}, rank)
	for range pick(d, 1, 1, 2) {
		axis := pick(d, rank-1, d.IntN(rank))
		steps[axis] = pick(d, d.logUniform(2, 8), d.logUniform(2, 8), d.logUniform(2, 8), d.logUniform(9, 64))
	}
	return d.withView(shape, func() string {
		return d.sliced(shape, func(axis, size int) (int, string) {
			if steps[axis] == 1 {
				return size, ":"
			}
			return size * steps[axis], fmt.Sprintf("::%d", steps[axis])
		})
	})
}

func reversed(d *draw) call {
	shape := d.shape(d.between(1, 5), 2)
	return d.withView(shape, func() string {
		marked := d.someAxes(len(shape))
		return d.sliced(shape, func(axis, size int) (int, string) {
			if marked[axis] {
				return size, "::-1"
			}
			return size, ":"
		})
	})
}

func stencil(d *draw) call {
	rank := d.between(1, 3)
	shape := d.shape(rank, 16)
	shifted := func(axis int, slice string) string {
		index := slices.Repeat([]string{"1:-1"}, rank)
		index[axis] = slice
		return "u[" + strings.Join(index, ", ") + "]"
	}
	operands := map[string]string{"u": d.array(shape...), "mid": shifted(0, "1:-1")}
	names := []string{"left", "right", "up", "down", "front", "back"}[:2*rank]
	for i, name := range names {
		operands[name] = shifted(rank-1-i/2, [...]string{":-2", "2:"}[i%2])
	}
	for axis := range shape {
		shape[axis] -= 2
	}
	body := fmt.Sprintf("out = %s - %d*mid", strings.Join(names, " + "), len(names))
	entry := kernelfile.Entry{Definition: kernelfile.Definition{Body: body}, Operands: operands}
	return call{entry, layout.Size(shape) * d.dtype.Size()}
}
