package elemwise_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

// In a body, index(axis) is the element's coordinate. This keeps a matrix's lower triangle, as numpy.tril does.
func Example_index() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	tril := elemwise.MustKernel("x -> out", "out = index(-1) <= index(-2) ? x : 0")
	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9}, 3, 3)
	fmt.Println(tril.Call(x))
	// Output:
	// [[1. 0. 0.]
	//  [4. 5. 0.]
	//  [7. 8. 9.]] <nil>
}

// A sum of a million terms needs no array of them: each element of a small one adds up every step-th term.
func ExampleShape_sum() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	const n, step = 1_000_000, 4096
	terms := elemwise.MustKernel("n, step -> s", "s = 0.0; for i := index(0); i < n; i += step { s += 1 / (i+1)**2 }")
	parts, _ := terms.Call(n, step, elemwise.Shape(step), elemwise.On(dev))
	sum, _ := ufunc.Sum.Call(parts)
	values, _ := elemwise.ToSlice[float64](sum)
	fmt.Printf("%.6f\n", values[0]) // pi**2/6, less a millionth
	// Output: 1.644933
}
