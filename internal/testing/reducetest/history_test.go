package reducetest_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// The tiles of a scan down columns depend on where the output starts within a sector.
func TestBitsDoNotDependOnTheLastCall(t *testing.T) {
	t.Parallel()
	values, random := make([]float64, 960*311), rand.New(rand.NewPCG(1, 2))
	for i := range values {
		values[i] = random.NormFloat64()
	}
	x, buffer := must(elemwise.FromSlice(dev, values, 960, 311)), must(elemwise.Zeros(dev, dtype.Float64, 960, 316))
	defer closeAll([]*elemwise.Array{x, buffer})
	for axis := range 2 {
		after := func(slices ...string) []byte {
			k := elemwise.MustKernel("x[n] -> y[n]", "y = cumsum(x)")
			for _, slice := range slices {
				noError(t, k.Run(x, buffer.Slice(slice), elemwise.Axis(axis)))
			}
			return must(buffer.Slice(":, 2:313").Bytes())
		}
		if !bytes.Equal(after(":, 2:313"), after(":, 0:311", ":, 2:313")) {
			t.Errorf("along axis %d, a scan has other bits after one into another view", axis)
		}
	}
}

// In place, tiles lose their halos, and so start at other places within their chunks.
func TestTilesFitWithoutTheirHalos(t *testing.T) {
	t.Parallel()
	const n, rows, columns, pitch = 7, 1395, 371, 380
	xs, ws := steps(1, n*rows*pitch), steps(2, columns*n*rows)
	x, w := must(elemwise.FromSlice(dev, xs, n, rows, pitch)), must(elemwise.FromSlice(dev, ws, columns, n, rows))
	defer closeAll([]*elemwise.Array{x, w})
	view := x.Slice(":, :, :371")
	noError(t, elemwise.MustKernel("x[n], w[n] -> y[n]", "y = x*w - sum(x)").Run(view, w.Transpose(1, 2, 0), view, elemwise.Axis(0)))

	for at, got := range must(elemwise.ToSlice[float32](x)) {
		i, row, column, want := at/pitch/rows, at/pitch%rows, at%pitch, xs[at]
		if column < columns {
			want *= ws[(column*n+i)*rows+row]
			for j := range n {
				want -= xs[(j*rows+row)*pitch+column]
			}
		}
		if got != want {
			t.Fatalf("element (%d, %d, %d) is %v, want %v", i, row, column, got, want)
		}
	}
}
