package elemwise_test

import (
	"errors"
	"fmt"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// Operands with no name go to the remaining arguments, in order. An output may be named too.
func ExampleNamed() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	y, _ := elemwise.FromSlice(dev, []float32{10, 20})
	defer y.Close()
	_, err := axpy.Call([]float32{1, 2}, y, elemwise.Named("a", 2), elemwise.Named("out", y))
	fmt.Println(y, err)
	// Output: [12. 24.] <nil>
}

// No operand is an array here, so the call must be told its device.
func ExampleOn() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	fmt.Println(axpy.Call(2, []float32{1, 2}, []float32{10, 20}, elemwise.On(dev)))
	// Output: [12. 24.] <nil>
}

func ExampleWhere() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	y, _ := elemwise.FromSlice(dev, []float32{10, 20, 30})
	defer y.Close()
	err := axpy.Run(2, []float32{1, 2, 3}, y, y, elemwise.Where([]bool{true, false, true}))
	fmt.Println(y, err)
	// Output: [12. 20. 36.] <nil>
}

// The inputs are converted first, so the result does not wrap round as an int8 would.
func ExampleDType() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int8{1, 100})
	defer x.Close()
	fmt.Println(axpy.Call(2, x, x, elemwise.DType(dtype.Int16)))
	// Output: [  3 300] <nil>
}

// Floats are stored as integers only when the call asks for it.
func ExampleCasting() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	half := elemwise.MustKernel("", "out = x / 2")
	x, _ := elemwise.FromSlice(dev, []int32{4, 7})
	defer x.Close()
	fmt.Println(errors.Is(half.Run(x, x), elemwise.ErrType))
	err := half.Run(x, x, elemwise.Casting(dtype.Unsafe))
	fmt.Println(x, err)
	// Output:
	// true
	// [2 3] <nil>
}

func ExampleKeepDims() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{6, 8, 4, -3, 1, 0, 0, 0}, 4, 2)
	defer x.Close()
	query, _ := elemwise.FromSlice(dev, []float32{3, 4}, 1, 2)
	defer query.Close()
	dropped, _ := cosine.Call(x, query)
	kept, _ := cosine.Call(x, query, elemwise.KeepDims())
	fmt.Println(dropped.Shape(), kept.Shape())
	// Output: [4] [4 1]
}

// A maximum has no identity, so that of no elements needs a value to start from.
func ExampleInitial() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{-3, -1})
	defer x.Close()
	maximum := elemwise.Ufunc("maximum")
	fmt.Println(maximum.Reduce(x, elemwise.Initial(-2)))
	fmt.Println(maximum.Reduce(x.Slice(":0"), elemwise.Initial(-2)))
	// Output:
	// -1.0 <nil>
	// -2.0 <nil>
}

// The tuned variants differ with the layout, and the generic one does not.
func ExampleGeneric() {
	x := elemwise.Placeholder(dtype.Float32, 64, 64)
	for _, options := range [][]any{nil, {elemwise.Generic()}} {
		whole, _ := axpy.Source(append(options, 2, x, x)...)
		turned, _ := axpy.Source(append(options, 2, x, x.T())...)
		fmt.Println(whole == turned)
	}
	// Output:
	// false
	// true
}

// An order is an option, which lays out the call's result.
func ExampleParseOrder() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	order, _ := elemwise.ParseOrder("f")
	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 4}, 2, 2)
	defer x.Close()
	columns, _ := x.Copy(order)
	defer columns.Close()
	fmt.Println(order, x.Strides(), columns.Strides())
	// Output: F [2 1] [1 2]
}

// No input has the shape here, and the body finds each element's place in it.
func ExampleShape() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	table := elemwise.MustKernel("scale -> out", "out = scale*index(0) + index(1)")
	fmt.Println(table.Call(10, elemwise.Shape(2, 3), elemwise.On(dev)))
	// Output:
	// [[ 0  1  2]
	//  [10 11 12]] <nil>
}
