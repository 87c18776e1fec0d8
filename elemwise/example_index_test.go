package elemwise_test

import (
	"fmt"
	"log"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

func ExampleShape() {
	table := elemwise.MustKernel("-> out", "out = index(0)*10 + index(1)")
	out, err := table.Call(elemwise.On(dev), elemwise.Shape(3, 4))
	if err != nil {
		log.Fatal(err)
	}
	defer out.Close()
	fmt.Println(out)
	// Output:
	// [[ 0  1  2  3]
	//  [10 11 12 13]
	//  [20 21 22 23]]
}

// A sum of a million terms needs no array of them. Each element of a small one adds up every step-th term.
func ExampleShape_sum() {
	const n, step = 1_000_000, 4096
	terms := elemwise.MustKernel("n, step -> s", "s = 0.0; for i := index(0); i < n; i += step { s += 1 / (i+1)**2 }")
	parts, err := terms.Call(n, step, elemwise.On(dev), elemwise.Shape(step))
	if err != nil {
		log.Fatal(err)
	}
	defer parts.Close()
	sum, err := ufunc.Sum.Call(parts)
	if err != nil {
		log.Fatal(err)
	}
	defer sum.Close()
	values, err := elemwise.ToSlice[float64](sum)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", values[0]) // pi**2/6, less a millionth
	// Output: 1.644933
}

// In a body, index(axis) is the element's coordinate. This keeps a matrix's lower triangle, as numpy.tril does.
func ExampleKernel_Call_index() {
	tril := elemwise.MustKernel("x -> out", "out = index(-1) <= index(-2) ? x : 0")
	x, err := elemwise.FromSlice(dev, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9}, 3, 3)
	if err != nil {
		log.Fatal(err)
	}
	defer x.Close()
	out, err := tril.Call(x)
	if err != nil {
		log.Fatal(err)
	}
	defer out.Close()
	fmt.Println(out)
	// Output:
	// [[1. 0. 0.]
	//  [4. 5. 0.]
	//  [7. 8. 9.]]
}
