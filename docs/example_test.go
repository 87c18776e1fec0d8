// The manual's Go snippets are excerpts of examples. These are the ones that no package has.
package docs_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

var axpy = elemwise.MustKernel("T a, T x, T y -> T out", "out = a*x + y")

func Example_firstKernel() {
	dev, err := elemwise.Open("auto")
	check(err)
	defer dev.Close()

	x, err := elemwise.FromSlice(dev, []float32{1, 2, 3}, 3, 1)
	check(err)
	y, err := elemwise.FromSlice(dev, []float32{10, 20})
	check(err)
	out, err := axpy.Call(2.5, x, y.Slice("::-1"))
	check(err)
	defer out.Close()
	got, err := elemwise.ToSlice[float32](out)
	fmt.Println(out.Shape(), got, err)
	// Output: [3 2] [22.5 12.5 25 15 27.5 17.5] <nil>
}

func Example_ufuncs() {
	dev := must(elemwise.Open("auto"))
	defer dev.Close()
	x, y := must(elemwise.FromSlice(dev, []int32{1, 2})), []int32{10, 20}
	total, count, counted := x, []int32{4, 0}, []bool{true, false}
	histogram, bins := must(elemwise.Zeros(dev, dtype.Int32, 3)), []int{2, 0, 2}

	mean, err := ufunc.Divide.Call(total, count, elemwise.Where(counted), elemwise.DType(dtype.Float32))
	check(err)
	table, err := ufunc.Multiply.Outer(x, y)
	check(err)
	err = ufunc.Add.At(histogram, bins, 1)
	fmt.Println(mean, table.Shape(), histogram, err)
	// Output: [0.25 0.  ] [2 2] [1 0 2] <nil>
}

var softmax = elemwise.MustKernel("x[n] -> y[n]", "w = exp(x - max(x)); y = w / sum(w)")

func Example_reductions() {
	dev := must(elemwise.Open("auto"))
	defer dev.Close()
	logits := must(elemwise.FromSlice(dev, []float32{7, 7}, 1, 2))
	x := must(elemwise.FromSlice(dev, []float32{1, 3, 0, 8}, 1, 2, 2))
	prices := must(elemwise.FromSlice(dev, []float32{2, 1, 3}))

	p, err := softmax.Call(logits, elemwise.Axis(1))
	check(err)
	spread, err := ufunc.Std.Call(x, elemwise.Axis(0, 2), elemwise.KeepDims())
	check(err)
	peaks, err := ufunc.Maximum.Accumulate(prices)
	fmt.Println(p, spread.Slice("0, :, 0"), peaks, err)
	// Output: [[0.5 0.5]] [1. 4.] [2. 2. 3.] <nil>
}

var matmul = elemwise.MustKernel("a[m,n], b[n,p] -> c[m,p]", "c = a @ b")
var ema = elemwise.MustKernel("x[t], k -> y[t]", "s = x[0]; for i := range t { s = (1-k)*s + k*x[i]; y[i] = s }")

func Example_generalizedUfuncs() {
	dev := must(elemwise.Open("auto"))
	defer dev.Close()
	row := must(elemwise.FromSlice(dev, []float32{8, 0, 2}, 1, 3))
	fmt.Println(must(matmul.Call(row, row.T())), must(ema.Call(row, 0.5)))
	// Output: [[68.]] [[8. 4. 3.]]
}

var largest = elemwise.MustKernel("x[n], k -> out[m]", "out = x[argsort(-abs(x))[:k]]")

func Example_order() {
	dev := must(elemwise.Open("auto"))
	defer dev.Close()
	fmt.Println(largest.Call(must(elemwise.FromSlice(dev, []int32{3, -9, 1, 5})), 2))
	// Output: [-9  5] <nil>
}

var gcd = elemwise.MustCUDAKernel("T a, T b -> T out", "out = euclid(a, b);", `
	__device__ T euclid(T a, T b) {
		while (b != 0) { T rest = a % b; a = b; b = rest; }
		return a;
	}`)

func Example_cudaC() {
	dev := must(elemwise.Open("auto"))
	defer dev.Close()
	x, y := must(elemwise.FromSlice(dev, []int32{84, 36, 30})), []int32{8}

	table, err := gcd.Outer(x, y)
	check(err)
	common, err := gcd.Associative().Reduce(x)
	fmt.Println(table.T(), common, err)
	// Output: [[4 4 2]] 6 <nil>
}

func Example_request() {
	dev, ctx := must(elemwise.Open("auto")), context.Background()
	defer dev.Close()
	logits, probabilities := []float32{7, 7}, make([]float32, 2)

	stream, err := dev.NewStream()
	check(err)
	defer stream.Close()
	scope := elemwise.NewScope(stream)
	defer scope.Close()

	x, err := elemwise.FromSlice(scope, logits)
	check(err)
	p, err := softmax.Call(x)
	check(err)
	err = p.CopyTo(ctx, probabilities)
	fmt.Println(probabilities, err)
	// Output: [0.5 0.5] <nil>
}

func Example_sharedHistogram() {
	dev, ctx := must(elemwise.Open("auto")), context.Background()
	defer dev.Close()
	histogram := must(elemwise.Zeros(dev, dtype.Int64, 3))

	request := func(indices ...int32) error {
		scope := elemwise.NewScope(dev)
		defer scope.Close()
		bins := must(elemwise.FromSlice(scope, indices))

		counts, err := elemwise.Zeros(scope, dtype.Int64, histogram.Size())
		err = errors.Join(err, ufunc.Add.At(counts, bins, 1), counts.Wait(ctx))
		if err != nil {
			return err
		}
		return ufunc.Add.Run(histogram, counts, histogram)
	}
	fmt.Println(request(2, 0), errors.Is(request(1, 7), elemwise.ErrFault), request(2, 2), histogram)
	// Output: <nil> true <nil> [1 0 3]
}

func Example_graph() {
	dev := must(elemwise.Open("auto"))
	defer dev.Close()
	step := elemwise.MustKernel("", "next = 2*last")
	u, v := must(elemwise.FromSlice(dev, []float32{1, 2})), must(elemwise.Empty(dev, dtype.Float32, 2))

	graph, err := elemwise.NewGraph(dev, func(r elemwise.Place) error {
		return errors.Join(step.Run(u, v, elemwise.On(r)), step.Run(v, u, elemwise.On(r)))
	})
	check(err)
	defer graph.Close()
	err = graph.Replay(dev)
	fmt.Println(u, err)
	// Output: [4. 8.] <nil>
}

func Example_lend() {
	dev := must(elemwise.Open("auto"))
	defer dev.Close()
	a, stream := must(elemwise.Zeros(dev, dtype.Float32, 3, 4)), must(dev.NewStream())
	library := func(pointer uintptr, shape, strides []int, _ uintptr) error {
		_, err := fmt.Println(pointer != 0, shape, strides)
		return err
	}

	e, err := a.Export(stream)
	check(err)
	err = dev.InContext(func() error { return library(e.Pointer, e.Shape, e.Strides, e.Stream) })
	err = errors.Join(err, e.Close())
	check(err)
	// Output: true [3 4] [4 1]
}

func Example_borrow() {
	dev := must(elemwise.Open("auto"))
	defer dev.Close()
	// An export stands in for another library's memory and stream.
	lent := must(must(elemwise.Full(dev, dtype.Float16, 7, 2)).Export(must(dev.NewStream())))
	p, shape, handle := lent.Pointer, lent.Shape, lent.Stream
	release := func() { fmt.Println("released", lent.Close()) }

	theirs, err := dev.WrapStream(handle)
	check(err)
	x, err := elemwise.Wrap(theirs, elemwise.Memory{Pointer: p, DType: dtype.Float16, Shape: shape}, release)
	fmt.Println(x, err)
	check(x.Close())
	// Output:
	// [7. 7.] <nil>
	// released <nil>
}
