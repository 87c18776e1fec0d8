package tiletest_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
)

// Each number up to 127 is exact in every type, and no two operands can swap unseen.
func mixInGo(rows [][]float64) {
	for i, a := range rows[0] {
		rows[len(rows)-1][i] = a*10 + rows[1][i]
	}
}

var (
	mix        = formula{kernel: elemwise.MustKernel("a, b -> out", "out = a*10 + b"), names: "a b out", inGo: mixInGo}
	checkedMix = formula{kernel: elemwise.MustKernel("a, b -> out", "assert 0 < a < 12; out = a*10 + b"), names: "a b out", faults: true, inGo: mixInGo}
	cudaMix    = formula{
		kernel: elemwise.MustCUDAKernel("T a, T b -> T out", "out = mix(a, b);", "__device__ T mix(T a, T b) { return a*10 + b; }"),
		names:  "a b out", inGo: mixInGo,
	}
	mixInto = formula{kernel: elemwise.MustKernel("out, b -> out", "assert out < 12; out = out*10 + b"), names: "out b", inGo: func(rows [][]float64) {
		mixInGo([][]float64{rows[0], rows[1], rows[0]})
	}}
	maskedMix = formula{kernel: mix.kernel, names: "a b where out", inGo: func(rows [][]float64) {
		for i, a := range rows[0] {
			if rows[2][i] != 0 {
				rows[3][i] = a*10 + rows[1][i]
			}
		}
	}}
	twoOutputs = formula{
		kernel: elemwise.MustKernel("a, k, b -> p, q", "p = a*k + b; q = b*k + a"), names: "a b p q", options: []any{elemwise.Named("k", 10)},
		inGo: func(rows [][]float64) {
			mixInGo(rows[:3])
			mixInGo([][]float64{rows[1], rows[0], rows[3]})
		},
	}
	stencil = formula{
		kernel: elemwise.MustKernel("a, b, c, d, e -> out", "assert 0 < a < 12 && b < 12 && c < 12 && d < 12 && e < 12; out = a + 2*b + 3*c + 4*d - e"),
		names:  "a b c d e out", faults: true,
		inGo: func(rows [][]float64) {
			for i, a := range rows[0] {
				rows[5][i] = a + 2*rows[1][i] + 3*rows[2][i] + 4*rows[3][i] - rows[4][i]
			}
		},
	}
)

func elementwise(views ...view) trial { return trial{views: views} }

func transposed(d dice) trial {
	shape := d.large(0, d.length(40, 3000))
	return elementwise(d.flipped(d.ragged(shape, 1, 0)), d.ragged(shape), d.ragged(shape))
}

func permuted(d dice) trial {
	shape := []int{d.length(2, 40), d.length(2, 40), d.length(2, 70), d.length(2, 9)}[:d.between(3, 4)]
	shape[d.IntN(len(shape))] = 0
	shape = d.large(shape...)
	some := func() view { return d.flipped(d.ragged(shape, d.Perm(len(shape))...)) }
	return elementwise(some(), some(), some())
}

func shortAxesSwapped(d dice) trial {
	shape := d.large(0, d.between(2, 9), d.between(2, 9))
	return elementwise(laid(shape, []int{0, 2, 1}, 1, 0).moved(d.IntN(3)), laid(shape, []int{2, 0, 1}, 1, 0), dense(shape).moved(d.IntN(3)))
}

func withGaps(d dice) trial {
	shape := d.large(0, d.length(3, 900))
	return elementwise(d.ragged(shape), d.ragged(shape), laid(shape, []int{0, 1}, 1, d.between(1, 9)).moved(d.between(1, 40)))
}

func stepped(d dice) trial {
	shape := d.large(0, d.length(20, 3000))
	return elementwise(d.flipped(laid(shape, []int{0, 1}, d.between(2, 40>>d.IntN(4)), d.IntN(5))), d.flipped(d.ragged(shape)), d.ragged(shape))
}

func broadcast(d dice) trial {
	shape := d.large(d.length(2, 30), 0, d.length(3, 200))
	return elementwise(d.ragged(shape, 0, 2, 1), d.flipped(d.ragged(shape, d.Perm(3)[:d.between(1, 2)]...)), d.ragged(shape))
}

// shifted has five views of one array. Its base ends with theirs, so the corners of their halo lie outside it.
func shifted(d dice) trial {
	shape := d.large(0, d.length(30, 2000))
	if d.IntN(2) == 0 {
		shape = d.large(0, d.length(5, 60), d.length(30, 200))
	}
	reach, wider := d.between(1, 3), make([]int, len(shape))
	for axis, n := range shape {
		wider[axis] = n + 2*reach
	}
	centre := dense(wider)
	centre.Shape = shape
	far, near := reach*centre.Strides[0], reach*centre.Strides[d.between(1, len(shape)-1)]
	centre = centre.moved(far)
	out := d.ragged(shape)
	if d.IntN(3) == 0 {
		centre, out = centre.reversed(0), out.reversed(len(shape)-1)
	}
	return elementwise(centre, centre.moved(-far).shared(), centre.moved(far).shared(), centre.moved(-near).shared(), centre.moved(near).shared(), out)
}

// changed returns the trials of draw with other views, which are made from theirs.
func changed(draw func(dice) trial, change func(d dice, v []view) []view) func(dice) trial {
	return func(d dice) trial {
		tr := draw(d)
		return trial{tr.axes, change(d, tr.views)}
	}
}

func TestTiledElementwiseKernelsAgreeWithGo(t *testing.T) {
	t.Parallel()
	checkClasses(t, map[string]class{
		"transposed":  {formula: checkedMix, draw: transposed, variant: tiled, types: []string{"uint8", "float16", "float32", "int64"}},
		"mixed sizes": {formula: mix, draw: transposed, variant: tiled, types: []string{"int8 float32 float64", "float64 uint8 float64", "uint8 float16 float32"}},
		"permuted":    {formula: mix, draw: permuted, variant: tiled, types: []string{"float16", "uint8", "float32", "complex128"}},
		"wide":        {formula: mix, draw: transposed, variant: tiled, types: []string{"complex128", "complex64"}},
		"short axes":  {formula: checkedMix, draw: shortAxesSwapped, variant: tiled, types: []string{"float32", "uint8", "bfloat16", "float64"}},
		"gaps":        {formula: checkedMix, draw: withGaps, variant: tiled, types: []string{"int16", "uint8", "float32", "float64"}},
		"stepped":     {formula: checkedMix, draw: stepped, variant: tiled, types: []string{"uint8", "float16", "int8 int16 int16"}},
		"broadcast":   {formula: mix, draw: broadcast, variant: tiled, types: []string{"float64", "uint8", "float16 float32"}},
		"stencil":     {formula: stencil, draw: shifted, variant: tiled, types: []string{"int8", "float16", "float32"}},
		"in bulk": {formula: stencil, variant: inBulk, types: []string{"int16", "int8", "float32"},
			draw: changed(shifted, func(_ dice, v []view) []view { return append(v[:5], dense(v[0].Shape)) })},
		"CUDA C": {formula: cudaMix, draw: transposed, variant: tiled, types: []string{"float32", "int16"}},
		"in place": {formula: mixInto, variant: tiled, types: []string{"float32", "uint8", "float16"},
			draw: changed(transposed, func(_ dice, v []view) []view { return []view{v[2], v[0]} })},
		"aliased": {formula: checkedMix, variant: tiled, types: []string{"int16", "uint8", "float64"},
			draw: changed(transposed, func(_ dice, v []view) []view { return []view{v[2], v[0], v[2].shared()} })},
		"masked": {formula: maskedMix, variant: tiled, types: []string{"float32 float32 bool float32", "uint8 uint8 bool uint8"},
			draw: changed(transposed, func(d dice, v []view) []view { return []view{v[0], v[1], d.ragged(v[0].Shape, d.Perm(2)...), v[2]} })},
		"two outputs": {formula: twoOutputs, variant: tiled, types: []string{"int16 int16 int16 int64", "float32", "uint8 uint8 float32 uint8"},
			draw: changed(transposed, func(d dice, v []view) []view {
				// The second runs backwards, with its rows aligned like the first's.
				m, n := v[0].Shape[0], v[0].Shape[1]
				out := laid([]int{m, n}, []int{0, 1}, 1, 16-n%16).moved(d.between(1, 15))
				return []view{v[0], v[1], out, out.reversed(0)}
			})},
	})
}

func TestMisalignedVectorsAgreeWithGo(t *testing.T) {
	t.Parallel()
	checkClasses(t, map[string]class{
		"flat": {formula: checkedMix, variant: variant{"shifted,", []string{"load_misaligned("}}, types: []string{"uint8", "float16", "float32", "int8 int16 int32"},
			draw: func(d dice) trial {
				shape := []int{d.length(2, 20000)}
				return elementwise(dense(shape).moved(1+2*d.IntN(8)), dense(shape).moved(d.IntN(16)), dense(shape))
			}},
	})
}
