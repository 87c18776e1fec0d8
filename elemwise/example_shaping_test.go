package elemwise_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func ExampleConcatenate() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	y, _ := elemwise.FromSlice(dev, []float32{0.5})
	joined, _ := elemwise.Concatenate([]*elemwise.Array{x, y, x.Flip()})
	fmt.Println(joined, joined.DType())
	// Output: [1.  2.  3.  0.5 3.  2.  1. ] float64
}

func ExampleStack() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	y, _ := elemwise.FromSlice(dev, []int32{4, 5, 6})
	pairs, _ := elemwise.Stack([]*elemwise.Array{x, y}, elemwise.Axis(1))
	fmt.Println(pairs)
	// Output:
	// [[1 4]
	//  [2 5]
	//  [3 6]]
}

func ExampleHStack() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	y, _ := elemwise.FromSlice(dev, []int32{4, 5, 6})
	fmt.Println(elemwise.HStack([]*elemwise.Array{x, y}))
	// Output: [1 2 3 4 5 6] <nil>
}

func ExampleVStack() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	y, _ := elemwise.FromSlice(dev, []int32{4, 5, 6})
	fmt.Println(elemwise.VStack([]*elemwise.Array{x, y}))
	// Output:
	// [[1 2 3]
	//  [4 5 6]] <nil>
}

func ExampleLinspace() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	fmt.Println(elemwise.Linspace(dev, dtype.Float32, 0, 1, 3))
	// Output: [0.  0.5 1. ] <nil>
}

func ExampleArray_Flip() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	fmt.Println(m.Flip(1))
	// Output:
	// [[3 2 1]
	//  [6 5 4]]
}

func ExampleArray_SwapAxes() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	fmt.Println(m.SwapAxes(0, 1).Shape())
	// Output: [3 2]
}

func ExampleArray_MoveAxis() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	fmt.Println(m.NewAxis(0).MoveAxis(0, -1).Shape())
	// Output: [2 3 1]
}

func ExampleArray_Diagonal() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	fmt.Println(m.Diagonal(1, 0, 1))
	// Output: [2 6]
}

func ExampleArray_SlidingWindows() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	fmt.Println(x.SlidingWindows(2, 0))
	// Output:
	// [[1 2]
	//  [2 3]]
}

func ExampleArray_View() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int8{-1, 1})
	fmt.Println(x.View(dtype.Uint8))
	// Output: [255   1]
}

func ExampleArray_Split() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	fmt.Println(x.Split(3, 0))
	// Output: [[1] [2] [3]] <nil>
}

func ExampleArray_Flatten() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	fmt.Println(m.T().Flatten())
	// Output: [1 4 2 5 3 6] <nil>
}

func ExampleArray_Tile() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	fmt.Println(x.Tile([]int{2}))
	// Output: [1 2 3 1 2 3] <nil>
}

func ExampleArray_Repeat() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	fmt.Println(x.Repeat(2))
	// Output: [1 1 2 2 3 3] <nil>
}

func ExampleArray_Roll() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	fmt.Println(m.Roll(1, elemwise.Axis(1)))
	// Output:
	// [[3 1 2]
	//  [6 4 5]] <nil>
}

func ExampleArray_Diff() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	fmt.Println(m.Diff(1, elemwise.Axis(0)))
	// Output: [[3 3 3]] <nil>
}

func ExampleArray_Tril() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	fmt.Println(m.Tril(0))
	// Output:
	// [[1 0 0]
	//  [4 5 0]] <nil>
}

func ExampleArray_Triu() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	fmt.Println(m.Triu(1))
	// Output:
	// [[0 2 3]
	//  [0 0 6]] <nil>
}

func ExampleArray_TakeAlongAxis() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	indices, _ := elemwise.FromSlice(dev, []int64{2, 0}, 2, 1)
	fmt.Println(m.TakeAlongAxis(indices))
	// Output:
	// [[3]
	//  [4]] <nil>
}

func ExampleArray_Pad() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	m, _ := elemwise.FromSlice(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	padded, _ := m.Pad([][2]int{{0, 1}, {1, 0}}, elemwise.PadMode{})
	fmt.Println(padded)
	// Output:
	// [[0 1 2 3]
	//  [0 4 5 6]
	//  [0 0 0 0]]
}

func ExamplePadConstant() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	fmt.Println(x.Pad([][2]int{{2, 2}}, elemwise.PadConstant(9)))
	// Output: [9 9 1 2 3 9 9] <nil>
}

func ExamplePadEdge() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	fmt.Println(x.Pad([][2]int{{2, 2}}, elemwise.PadEdge()))
	// Output: [1 1 1 2 3 3 3] <nil>
}

func ExamplePadReflect() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	fmt.Println(x.Pad([][2]int{{2, 2}}, elemwise.PadReflect()))
	// Output: [3 2 1 2 3 2 1] <nil>
}

func ExamplePadSymmetric() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	fmt.Println(x.Pad([][2]int{{2, 2}}, elemwise.PadSymmetric()))
	// Output: [2 1 1 2 3 3 2] <nil>
}

func ExamplePadWrap() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	fmt.Println(x.Pad([][2]int{{2, 2}}, elemwise.PadWrap()))
	// Output: [2 3 1 2 3 1 2] <nil>
}
