package elemwise_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// A request gets a stream, so that it runs beside the others, and a scope, so that it leaks nothing.
func ExampleNewScope() {
	score := elemwise.MustKernel("weights[n], x[n] -> out", "out = sum(weights * x)")
	weights := must(elemwise.FromSlice(dev, []float32{1, 2, 3, 4}, 2, 2))
	defer weights.Close()

	handle := func(ctx context.Context, features, scores []float32) error {
		stream, err := dev.NewStream()
		if err != nil {
			return err
		}
		defer stream.Close()
		scope := elemwise.NewScope(stream)
		defer scope.Close()

		x, err := elemwise.FromSlice(scope, features)
		if err != nil {
			return err
		}
		out, err := score.Call(weights, x) // on x's stream, and in its scope
		if err != nil {
			return err
		}
		return out.CopyTo(ctx, scores)
	}

	scores := make([]float32, 2)
	err := handle(context.Background(), []float32{10, 1}, scores)
	fmt.Println(scores, err)
	// Output: [12 34] <nil>
}

func ExampleRecord() {
	step := elemwise.MustKernel("x, rate -> x", "x += rate * x")
	x := must(elemwise.FromSlice(dev, []float32{1, 2}))
	defer x.Close()

	graph := must(elemwise.NewGraph(dev, func(r elemwise.Place) error {
		return errors.Join(step.Run(x, 1, elemwise.On(r)), step.Run(x, 4, elemwise.On(r)))
	}))
	defer graph.Close()
	for range 3 {
		if err := graph.Replay(dev); err != nil {
			fmt.Println(err)
		}
	}
	fmt.Println(x)
	// Output: [1000. 2000.]
}

func ExampleNewPinned() {
	ctx := context.Background()
	batch := must(elemwise.NewPinned[float32](dev, 4))
	defer batch.Close()
	copy(must(batch.Reuse(ctx)), []float32{1, 2, 3})

	// The upload, the kernel and the download are all only queued.
	used := batch.View(0, 3)
	squares := must(elemwise.MustKernel("", "out = x*x").Call(used))
	defer squares.Close()
	err := used.CopyFrom(squares)

	fmt.Println(must(batch.Wait(ctx)), err)
	// Output: [1 4 9 0] <nil>
}

func ExampleHostView() {
	padded := []float32{1, 2, 0, 3, 4, 0}
	x := must(elemwise.FromHost(dev, elemwise.HostView(padded, []int{2, 2}, []int{3, 1})))
	defer x.Close()
	err := x.T().CopyTo(context.Background(), elemwise.HostView(padded, []int{2, 2}, []int{3, 1}))
	fmt.Println(padded, err)
	// Output: [1 3 0 2 4 0] <nil>
}

func ExampleArray_Export() {
	x := must(elemwise.Zeros(dev, dtype.Float32, 3, 4))
	defer x.Close()

	export := must(x.T().Export(dev))
	defer export.Close() // once the other library has queued its work on export.Stream
	fmt.Println(export.Pointer != 0, export.DType, export.Shape, export.Strides)
	// Output: true float32 [4 3] [1 4]
}
