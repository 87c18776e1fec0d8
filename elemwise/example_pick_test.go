package elemwise_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/elemwise"
)

func ExampleArray_TopK() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	scores, _ := elemwise.FromSlice(dev, []float32{0.1, 0.7, 0.2, 0.7, 0.9, 0.3, 0.5, 0.1}, 2, 4)
	values, indices, _ := scores.TopK(2)
	fmt.Println(values)
	fmt.Println(indices)
	// Output:
	// [[0.7 0.7]
	//  [0.9 0.5]]
	// [[1 3]
	//  [0 2]]
}

// With k as long as the axis, the indices are those of a stable sort.
func ExampleArray_BottomK() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{30, 10, 20, 10})
	fmt.Println(x.BottomK(x.Size()))
	// Output: [10 10 20 30] [1 3 2 0] <nil>
}

func ExampleArray_Take() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	table, _ := elemwise.FromSlice(dev, []int32{0, 1, 10, 11, 20, 21}, 3, 2)
	rows, _ := table.Take([]int64{2, 0, -1}, elemwise.Axis(0))
	fmt.Println(rows)
	// Output:
	// [[20 21]
	//  [ 0  1]
	//  [20 21]]
}
