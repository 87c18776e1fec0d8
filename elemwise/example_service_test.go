package elemwise_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/gpuelem/gpuelem/elemwise"
)

// A request gets a stream, so that it runs beside the others, and a scope, so that it leaks nothing.
func ExampleNewScope() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	score := elemwise.MustKernel("weights[n], x[n] -> out", "out = sum(weights * x)")
	weights, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 4}, 2, 2)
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

// What a function returns must leave the scope that closes its temporaries.
func ExampleScope_Keep() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	scope := elemwise.NewScope(dev)
	x, _ := elemwise.FromSlice(scope, []float32{1, 2})
	out, _ := axpy.Call(2, x, x)
	scope.Keep(out)
	defer out.Close()
	err := scope.Close()
	fmt.Println(out, errors.Is(x.Err(), elemwise.ErrClosed), err)
	// Output: [3. 6.] true <nil>
}

// An array orders the streams that use it, so the reader needs no event to wait for the writer.
func ExampleDevice_NewStream() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	writer, _ := dev.NewStream()
	defer writer.Close()
	reader, _ := dev.NewStream()
	defer reader.Close()

	x, _ := axpy.Call(2, []float32{1, 2}, []float32{10, 20}, elemwise.On(writer))
	y, _ := axpy.Call(2, x, x, elemwise.On(reader))
	err := reader.Sync(context.Background())
	fmt.Println(y, err)
	// Output: [36. 72.] <nil>
}

// Two events time the work between them, by the device's clock.
func ExampleEvent_Since() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()
	stream, _ := dev.NewStream()
	defer stream.Close()

	start, _ := stream.Event()
	out, _ := axpy.Call(2, []float32{1, 2}, []float32{10, 20}, elemwise.On(stream))
	end, _ := stream.Event()
	took, err := end.Since(context.Background(), start)
	fmt.Println(out, took >= 0, err)
	// Output: [12. 24.] true <nil>
}

// Nothing runs while the graph is recorded, and each replay makes both its calls.
func ExampleNewGraph() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{1, 2})
	defer x.Close()
	graph, err := elemwise.NewGraph(dev, func(r elemwise.Place) error {
		return errors.Join(axpy.Run(1, x, x, x, elemwise.On(r)), axpy.Run(4, x, x, x, elemwise.On(r)))
	})
	if err != nil {
		log.Panic(err)
	}
	defer graph.Close()

	for range 3 {
		if err := graph.Replay(dev); err != nil {
			log.Panic(err)
		}
	}
	fmt.Println(x)
	// Output: [1000. 2000.]
}

func ExampleNewPinned() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	ctx := context.Background()
	batch, _ := elemwise.NewPinned[float32](dev, 4)
	defer batch.Close()
	values, _ := batch.Reuse(ctx)
	copy(values, []float32{1, 2, 3})

	// The uploads, the kernel and the download are all only queued.
	used := batch.View(0, 3)
	tripled, _ := axpy.Call(2, used, used)
	defer tripled.Close()
	if err := used.CopyFrom(tripled); err != nil {
		log.Panic(err)
	}

	fmt.Println(batch.Wait(ctx))
	// Output: [3 6 9 0] <nil>
}

// Every read reports a fault, until the caller says that the other elements are worth having.
func ExampleArray_ClearFault() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	root := elemwise.MustKernel("", "assert x >= 0; out = sqrt(x)")
	out, _ := root.Call([]float32{4, 9, -1}, elemwise.On(dev))
	defer out.Close()
	if err := out.Wait(context.Background()); errors.Is(err, elemwise.ErrFault) {
		fmt.Println(out.ClearFault(), out.Slice(":2"))
	}
	// Output: <nil> [2. 3.]
}
