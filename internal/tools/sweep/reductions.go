package sweep

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// A float16 sum of more terms than this scales them down. The benchmark's data repeats after
// about a million elements, so a long sum grows in proportion to its length, and would overflow.
const (
	float16Terms = 1 << 22
	float16Scale = 1e-4
)

// along returns a call of one function on the given axes of an array.
func (d *draw) along(function string, shape []int, axes ...int) call {
	terms := 1
	for _, axis := range axes {
		terms *= shape[axis]
	}
	args, results := "a[n] -> out", layout.Size(shape)/terms
	if function == "cumsum" {
		args, results = "a[n] -> out[n]", layout.Size(shape)
	}
	term := "a"
	if d.dtype == dtype.Float16 && terms > float16Terms && (function == "sum" || function == "cumsum") {
		term = fmt.Sprint("a * ", float16Scale)
	}
	resultSize := d.dtype.Size()
	if isInteger := d.dtype.Kind() < dtype.Float; function == "argmax" || isInteger && function != "max" {
		resultSize = 8
	}
	return call{kernelfile.Entry{
		Definition: kernelfile.Definition{Args: args, Body: "out = " + function + "(" + term + ")"},
		Operands:   map[string]string{"a": d.array(shape...)},
		Axis:       kernelfile.AxisValue(codegen.Axes{Given: true, List: codegen.IntsOf(axes...)}),
	}, results * resultSize}
}

func (d *draw) reducing(shape []int, axes ...int) call {
	function := pick(d, "sum", "sum", "sum", "sum", "sum", "sum", "max", "max", "argmax", "mean")
	if d.dtype.Kind() == dtype.Complex && function != "mean" {
		function = "sum"
	}
	return d.along(function, shape, axes...)
}

func (d *draw) reducingRows(shape []int) call { return d.reducing(shape, len(shape)-1) }

// normalizing returns a softmax or a layer norm of rows.
func (d *draw) normalizing(shape []int) call {
	entry := kernelfile.Entry{
		Definition: kernelfile.Definition{Args: "x[n] -> y[n]", Body: "w = exp(x - max(x)); y = w / sum(w)"},
		Operands:   map[string]string{"x": d.array(shape...)},
	}
	if d.oneIn(2) {
		entry.Args, entry.Body = "x[n], g[n], b[n] -> y[n]", "d = x - mean(x); y = d / sqrt(mean(d*d) + 1e-5) * g + b"
		row := d.array(shape[len(shape)-1])
		entry.Operands["g"], entry.Operands["b"] = row, row
	}
	return call{entry, layout.Size(shape) * d.dtype.Size()}
}

func primeRows(d *draw) call {
	const lastPrime = 19_997
	return d.reducingRows(d.endingIn(2, nextPrime(d.logUniform(67, lastPrime))))
}

func shortRows(d *draw) call { return d.reducingRows(d.endingIn(3, d.size(2, 64))) }

func longRows(d *draw) call {
	shape := d.endingIn(1, d.size(160_000/d.dtype.Size(), 4_000_000/d.dtype.Size()))
	if d.dtype.Kind() == dtype.Float {
		return d.normalizing(shape)
	}
	return d.reducingRows(shape)
}

func fusedRows(d *draw) call { return d.normalizing(d.endingIn(2, d.size(5, 30_000))) }

func tall(d *draw) call { return d.reducing(d.endingIn(1, d.size(2, 64)), 0) }

func columns(d *draw) call { return d.reducing(d.endingIn(1, d.size(65, 4_000_000)), 0) }

func fewLong(d *draw) call {
	rows := d.logUniform(1, 30)
	shape := d.shape(1, 2, rows)
	if rows > 1 {
		shape = slices.Insert(shape, 0, rows)
	}
	return d.reducingRows(shape)
}

// aroundMiddle draws a shape whose last axis but one is to be worked along.
func (d *draw) aroundMiddle() []int {
	inner := d.size(2, 5000)
	return append(d.shape(d.between(2, 3), 2, inner), inner)
}

func middle(d *draw) call {
	shape := d.aroundMiddle()
	return d.reducing(shape, len(shape)-2)
}

func apart(d *draw) call {
	rank := d.between(3, 6)
	axes := make([]int, d.between(2, (rank+1)/2))
	// Distinct places among fewer axes, each moved on by its number, leave a gap after each.
	copy(axes, d.Perm(rank-len(axes)+1))
	slices.Sort(axes)
	for i := range axes {
		axes[i] += i
	}
	return d.reducing(d.shape(rank, 2), axes...)
}

func scanRows(d *draw) call {
	shape := d.endingIn(2, d.size(2, 8_000_000))
	return d.along("cumsum", shape, len(shape)-1)
}

func scanColumns(d *draw) call {
	if d.oneIn(2) {
		return d.along("cumsum", d.shape(2, 2), 0)
	}
	shape := d.aroundMiddle()
	return d.along("cumsum", shape, len(shape)-2)
}
