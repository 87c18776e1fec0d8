package elemwise_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/elemwise"
)

var (
	cosine = elemwise.MustKernel("u[n], v[n] -> out", "d = sqrt(sum(u*u) * sum(v*v)); out = d != 0 ? sum(u*v) / d : 1")
	sqdist = elemwise.MustKernel("a[d], b[d] -> out", "out = sum((a - b)**2)")
)

// The cosine similarity of each row with one vector takes one pass, and allocates only its result.
func Example_cosineSimilarity() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	rows, _ := elemwise.FromSlice(dev, []float32{6, 8, 4, -3, 1, 0, 0, 0}, 4, 2)
	query, _ := elemwise.FromSlice(dev, []float32{3, 4}, 1, 2)
	fmt.Println(cosine.Call(rows, query))
	// Output:
	// [1.  0.  0.6 1. ] <nil>
}

// Points of shape (m,1,2) and (1,n,2) broadcast to every pair, and their differences are never stored.
func Example_pairwiseDistances() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	a, _ := elemwise.FromSlice(dev, []float32{0, 0, 3, 4}, 2, 1, 2)
	b, _ := elemwise.FromSlice(dev, []float32{0, 0, 1, 0, 3, 4}, 1, 3, 2)
	fmt.Println(sqdist.Call(a, b))
	// Output:
	// [[ 0.  1. 25.]
	//  [25. 20.  0.]] <nil>
}

// Axis picks other axes than the last for the core dimension.
func ExampleAxis() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	share := elemwise.MustKernel("x[n] -> y[n]", "y = x / sum(x)")
	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 2}, 2, 2)
	fmt.Println(share.Call(x, elemwise.Axis(0)))
	fmt.Println(share.Call(x, elemwise.AllAxes()))
	// Output:
	// [[0.25 0.5 ]
	//  [0.75 0.5 ]] <nil>
	// [[0.125 0.25 ]
	//  [0.375 0.25 ]] <nil>
}

// Any kernel of two inputs reduces, from the left. This one reads digits.
func ExampleKernel_Reduce() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	digits, _ := elemwise.FromSlice(dev, []int32{2, 0, 2, 6})
	fmt.Println(elemwise.MustKernel("", "out = 10*number + digit").Reduce(digits))
	// Output:
	// 2026 <nil>
}

// Each element starts as a count of 1, a mean of itself and no squared deviation, and Welford's
// update joins two such tuples.
func ExampleKernel_ReduceAll() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	welford := elemwise.MustKernel("T na, T ma, T sa, T nb, T mb, T sb -> T count, T mean, T squares", `
		count = na + nb
		gap = mb - ma
		mean = ma + gap * (nb / count)
		squares = sa + sb + gap*gap * (na*nb / count)`).Associative()
	x, _ := elemwise.FromSlice(dev, []float64{1, 3, 5, 7})
	fmt.Println(welford.ReduceAll(1, x, 0))
	// Output:
	// [4.0 4.0 20.0] <nil>
}

// The recurrence y[i] = a[i]*y[i-1] + b[i] runs in parallel, as a scan that composes its steps.
func ExampleKernel_Associative() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	compose := elemwise.MustKernel("a1, b1, a2, b2 -> a, y", "a = a1*a2; y = b1*a2 + b2").Associative()
	b, _ := elemwise.FromSlice(dev, []float32{8, 0, 0, 1})
	steps, err := compose.AccumulateAll(0.5, b)
	fmt.Println(steps[1], err)
	// Output:
	// [8. 4. 2. 2.] <nil>
}
