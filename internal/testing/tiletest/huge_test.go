package tiletest_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
)

func randomBytes(n int) []byte {
	data := make([]byte, n)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return data
}

// wantColumnScan compares the running sums down the columns of some bytes.
func wantColumnScan(t *testing.T, got *elemwise.Array, data []byte, width int) {
	t.Helper()
	defer got.Close()
	sums, values := make([]uint64, width), must(elemwise.ToSlice[uint64](got))
	for i, x := range data {
		if sums[i%width] += uint64(x); values[i] != sums[i%width] {
			t.Fatalf("row %d, column %d is %d, want %d", i/width, i%width, values[i], sums[i%width])
		}
	}
}

func TestABlockScansSeveralTiles(t *testing.T) {
	t.Parallel()
	shapes := [][2]int{{190_001, 101}, {9001, 3001}, {70_000, 512}, {400_003, 75}}
	if isThinned() {
		shapes = shapes[:1]
	}
	dev := open(t)
	for _, shape := range shapes {
		// A tile is stored from 48 KB of shared memory at most.
		n, width := shape[0], shape[1]
		if blocks := blocksOfColumnScan(t, n, width); n*width*8/blocks <= 48<<10 {
			t.Fatalf("%v: each of %d blocks may have just one tile", shape, blocks)
		}
		data := randomBytes(n * width)
		x := must(elemwise.FromSlice(dev.Device, data, n, width))
		got := must(cumsum.kernel.Call(x, elemwise.Axis(0)))
		dev.wantVariant(t, lookBack)
		wantColumnScan(t, got, data, width)
		noError(t, x.Close())
	}
}

func blocksOfColumnScan(t *testing.T, n, width int) int {
	t.Helper()
	x := codegen.Operand{DType: dtype.Uint8, Layout: layout.C([]int{n, width})}
	return must(plantest.New(must(codegen.ParseFunction("cumsum")), plantest.Along(0), x, codegen.Operand{})).Blocks
}

func TestTilesReachPast32Bits(t *testing.T) {
	t.Parallel()
	if devicetest.IsSlow() {
		t.Skip("needs a GPU: the array takes 4 GiB")
	}
	const n, width, stride = 4001, 75, 1<<32/4000 + 2
	dev, data, same := open(t), randomBytes(n*width), elemwise.MustKernel("a -> out", "out = a")
	far := must(elemwise.Empty(dev.Device, dtype.Uint8, n*stride)).AsStrided([]int{n, width}, []int{stride, 1}, 1)
	defer far.Close()

	noError(t, same.Run(must(elemwise.FromSlice(dev.Device, data, n, width)), far))
	dev.wantVariant(t, tiled)
	if !bytes.Equal(must(must(same.Call(far, elemwise.Generic())).Bytes()), data) {
		t.Fatal("the generic variant does not find what was stored")
	}
	loaded := must(same.Call(far, elemwise.OrderF))
	dev.wantVariant(t, tiled)
	if !bytes.Equal(must(must(same.Call(loaded, elemwise.OrderC, elemwise.Generic())).Bytes()), data) {
		t.Error("what is loaded is not what was stored")
	}
	sums := must(cumsum.kernel.Call(far, elemwise.Axis(0)))
	dev.wantVariant(t, lookBack)
	wantColumnScan(t, sums, data, width)
}
