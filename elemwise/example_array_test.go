package elemwise_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func ExampleFromSlice() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 4, 5, 6}, 2, 3)
	defer x.Close()
	fmt.Println(x.DType(), x.Shape(), x.Strides(), x.Size())

	_, err := elemwise.FromSlice(dev, []float32{1, 2, 3}, 2, 2)
	fmt.Println(errors.Is(err, elemwise.ErrShape), err)
	// Output:
	// float32 [2 3] [3 1] 6
	// true shape (2,2) has 4 elements, but the slice has 3
}

// A type that is read from a file or a request is not one that Go can name.
func ExampleFromBytes() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	t, _ := dtype.Parse("int16")
	x, _ := elemwise.FromBytes(dev, t, []byte{1, 0, 2, 0, 0, 1, 255, 255}, elemwise.OrderC, 2, 2)
	defer x.Close()
	fmt.Println(x)
	fmt.Println(x.Slice("1").Bytes())
	// Output:
	// [[  1   2]
	//  [256  -1]]
	// [0 1 255 255] <nil>
}

// An output needs no values before it is written.
func ExampleEmpty() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	out, _ := elemwise.Empty(dev, dtype.Float32, 2)
	defer out.Close()
	err := axpy.Run(2, []float32{1, 2}, []float32{10, 20}, out)
	fmt.Println(out, err)
	// Output: [12. 24.] <nil>
}

func ExampleZeros() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	vector, _ := elemwise.Zeros(dev, dtype.Float32, 3)
	scalar, _ := elemwise.Zeros(dev, dtype.Bool)
	fmt.Println(vector, scalar, scalar.Shape())
	// Output: [0. 0. 0.] False []
}

func ExampleFull() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	fmt.Println(elemwise.Full(dev, dtype.Float32, 0.5, 3))
	// Output: [0.5 0.5 0.5] <nil>
}

func ExampleArange() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	fmt.Println(elemwise.Arange(dev, dtype.Int32, 10, 0, -3))
	// Output: [10  7  4  1] <nil>
}

func ExampleToSlice() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 4}, 2, 2)
	defer x.Close()
	fmt.Println(elemwise.ToSlice[float32](x.T()))
	_, err := elemwise.ToSlice[float64](x)
	fmt.Println(errors.Is(err, elemwise.ErrType))
	// Output:
	// [1 3 2 4] <nil>
	// true
}

// The slice can be used again, and the context can end the wait.
func ExampleArray_CopyTo() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 4}, 2, 2)
	defer x.Close()
	row := make([]float32, 2)
	for i := range 2 {
		err := x.Index(elemwise.At(i)).CopyTo(context.Background(), row)
		fmt.Println(row, err)
	}
	// Output:
	// [1 2] <nil>
	// [3 4] <nil>
}

// Copying to a view is NumPy's assignment to a slice.
func ExampleArray_CopyFrom() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.Zeros(dev, dtype.Float32, 5)
	defer x.Close()
	err := errors.Join(x.Slice(":2").CopyFrom([]float32{1, 2}), x.Slice("3:").CopyFrom(9))
	fmt.Println(x, err)
	// Output: [1. 2. 0. 9. 9.] <nil>
}

// Reshape never copies, so a transpose must be copied before it is flattened.
func ExampleArray_Copy() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 4}, 2, 2)
	defer x.Close()
	packed, _ := x.T().Copy(elemwise.OrderC)
	defer packed.Close()
	fmt.Println(x.T().IsContiguous(elemwise.OrderC), packed.IsContiguous(elemwise.OrderC))
	fmt.Println(packed.Reshape(-1))
	// Output:
	// false true
	// [1. 3. 2. 4.]
}

func ExampleArray_Convert() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{-1, 2.9, 300})
	defer x.Close()
	fmt.Println(x.Convert(dtype.Uint8))
	// Output: [  0   2 255] <nil>
}

// A view borrows its owner's memory, and fails cleanly once that has gone.
func ExampleArray_Close() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3})
	tail := x.Slice("1:")
	fmt.Println(tail.Text())
	err := x.Close()
	fmt.Println(err, errors.Is(tail.Err(), elemwise.ErrClosed))
	// Output:
	// [2. 3.] <nil>
	// <nil> true
}

func ExampleArray_Index() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.Arange(dev, dtype.Int32, 0, 12, 1)
	defer x.Close()
	m := x.Reshape(3, 4)
	fmt.Println(m.Index(elemwise.At(1), elemwise.Range(1, 3)))      // m[1, 1:3]
	fmt.Println(m.Index(elemwise.All().Step(-1), elemwise.At(0)))   // m[::-1, 0]
	fmt.Println(m.Index(elemwise.From(2), elemwise.To(-1).Step(2))) // m[2:, :-1:2]
	// Output:
	// [5 6]
	// [8 4 0]
	// [[ 8 10]]
}

// Overlapping rows make a sliding window.
func ExampleArray_AsStrided() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.Arange(dev, dtype.Int32, 0, 5, 1)
	defer x.Close()
	fmt.Println(x.AsStrided([]int{3, 3}, []int{1, 1}, 0))
	// Output:
	// [[0 1 2]
	//  [1 2 3]
	//  [2 3 4]]
}

// A view changes only the shape and the strides, so a placeholder has views too.
func ExamplePlaceholder() {
	image := elemwise.Placeholder(dtype.Uint8, 480, 640, 3)
	for _, view := range []*elemwise.Array{
		image.Transpose(2, 0, 1),
		image.Reshape(-1, 3),
		image.NewAxis(0).BroadcastTo(8, 480, 640, 3),
		image.Slice("..., :1").Squeeze(),
	} {
		fmt.Println(view.Shape(), view.Strides())
	}
	// Output:
	// [3 480 640] [1 1920 3]
	// [307200 3] [3 1]
	// [8 480 640 3] [0 1920 3 1]
	// [480 640] [1920 3]
}
