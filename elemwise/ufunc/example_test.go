package ufunc_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

func Example() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int8{-4, 100, 121})
	fmt.Println(ufunc.Add.Call(x, x))
	fmt.Println(ufunc.Add.Call(x, x, elemwise.DType(dtype.Int16)))
	fmt.Println(ufunc.Sqrt.Call(x, elemwise.DType(dtype.Complex64)))
	fmt.Println(ufunc.Clip.Call(x, 0, nil))
	fmt.Println(ufunc.Divmod.CallAll(x, 7))
	// Output:
	// [ -8 -56 -14] <nil>
	// [ -8 200 242] <nil>
	// [ 0.+2.j 10.+0.j 11.+0.j] <nil>
	// [  0 100 121] <nil>
	// [[-1 14 17] [3 2 2]] <nil>
}

// Divide only where that is possible, and keep a default elsewhere.
func Example_where() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	count, _ := elemwise.FromSlice(dev, []float32{2, 0, 4})
	counted, _ := ufunc.NotEqual.Call(count, 0)
	mean, _ := elemwise.Full(dev, dtype.Float32, -1, 3)
	err := ufunc.Divide.Run([]float32{5, 0, 6}, count, mean, elemwise.Where(counted))
	fmt.Println(mean, err)
	// Output: [ 2.5 -1.   1.5] <nil>
}

func Example_outer() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	n, _ := elemwise.Arange(dev, dtype.Int32, 1, 4, 1)
	table, _ := ufunc.Multiply.Outer(n, []int32{10, 100})
	fmt.Println(table)
	// Output:
	// [[ 10 100]
	//  [ 20 200]
	//  [ 30 300]]
}

// Count how often each index occurs, and then update single cells of a matrix.
func Example_at() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	counts, _ := elemwise.Zeros(dev, dtype.Int32, 4)
	err := ufunc.Add.At(counts, []int{3, 0, 3, -1}, 1)
	fmt.Println(counts, err)

	rows, columns := []int{0, 1}, []int{1, 0}
	err = ufunc.Maximum.At(counts.Reshape(2, 2), []any{rows, columns}, []int32{7, 8})
	fmt.Println(counts, err)
	// Output:
	// [1 0 0 3] <nil>
	// [1 7 8 3] <nil>
}

func Example_reductions() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{3, 1, 4, 1, 5, 9}, 2, 3)
	fmt.Println(ufunc.Sum.Call(x))
	fmt.Println(ufunc.ArgMax.Call(x, elemwise.Axis(0)))
	fmt.Println(ufunc.Var.Call(x, elemwise.Axis(-1), elemwise.Named("ddof", 1)))
	fmt.Println(ufunc.CumSum.Call(x))
	fmt.Println(ufunc.Maximum.ReduceAt(x.Reshape(-1), []int{0, 2, 4}))
	// Output:
	// 23 <nil>
	// [0 1 1] <nil>
	// [ 2.33333333 16.        ] <nil>
	// [ 3  4  8  9 14 23] <nil>
	// [3 4 9] <nil>
}

func Example_order() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{7, 1, 4, 2, 9, 3}, 2, 3)
	fmt.Println(ufunc.Sort.Call(x))
	fmt.Println(ufunc.Median.Call(x))
	fmt.Println(ufunc.Quantile.Call(x, []float64{0.25, 0.5}, elemwise.Axis(1)))
	fmt.Println(ufunc.SearchSorted.Call([]float32{2, 4, 6}, x))
	// Output:
	// [[1. 4. 7.]
	//  [2. 3. 9.]] <nil>
	// 3.5 <nil>
	// [[2.5 2.5]
	//  [4.  3. ]] <nil>
	// [[3 0 1]
	//  [0 3 1]] <nil>
}
