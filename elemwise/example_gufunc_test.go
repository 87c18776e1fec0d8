package elemwise_test

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// A body can walk along a series. The decay has no core dimension, so it is one number for each
// series, or one for them all.
func Example_exponentialMovingAverage() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	ema := elemwise.MustKernel("(t),()->(t); x, decay -> y", `
		s = x[0]
		for i := range t {
			s = (1-decay)*s + decay*x[i]
			y[i] = s
		}`)
	x, _ := elemwise.FromSlice(dev, []float32{8, 0, 0, 4, 0, 8, 6, 5}, 2, 4)
	fmt.Println(ema.Call(x, 0.5))
	fmt.Println(ema.Call(x, []float32{1, 0.25}))
	// Output:
	// [[8. 4. 2. 3.]
	//  [0. 4. 5. 5.]] <nil>
	// [[8.  0.  0.  4. ]
	//  [0.  2.  3.  3.5]] <nil>
}

// One call multiplies 1,001 pairs of matrices. The body may use loops, slices or whole arrays.
func Example_matrixProducts() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	a, _ := elemwise.Arange(dev, dtype.Int64, 0, 1001*2*4, 1)
	b, _ := elemwise.Arange(dev, dtype.Int64, 0, 1001*4*5, 1)
	for _, body := range []string{
		"for i := range m { for j := range p { for k := range n { c[i,j] += a[i,k] * b[k,j] } } }",
		"for i := range m { for j := range p { c[i,j] = (a[i,:] * b[:,j]).sum() } }",
		"c = a @ b",
	} {
		matmul := elemwise.MustKernel("(m,n),(n,p)->(m,p); a, b -> c", body)
		c, _ := matmul.Call(a.Reshape(1001, 2, 4), b.Reshape(1001, 4, 5))
		fmt.Println(c.Shape(), c.Slice("0, 0"), c.Slice("-1, -1, -1"))
	}
	// Output:
	// [1001 2 5] [70 76 82 88 94] 640808278
	// [1001 2 5] [70 76 82 88 94] 640808278
	// [1001 2 5] [70 76 82 88 94] 640808278
}

// A kernel may list several signatures. A call takes the first that its inputs cast to safely.
func Example_severalSignatures() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	total := elemwise.MustKernel(`(m,n)->();
		int32 a -> int32 out;
		float32 a -> float32 out;
		float64 a -> float64 out`, "out = a.sum()")
	for _, t := range []dtype.Type{dtype.Int32, dtype.Float32, dtype.Float64} {
		a, _ := elemwise.Arange(dev, t, 0, 12, 1)
		out, _ := elemwise.Empty(dev, t, 2)
		err := total.Run(a.Reshape(2, 2, 3), out)
		fmt.Println(t, out, err)
	}
	// Output:
	// int32 [15 51] <nil>
	// float32 [15. 51.] <nil>
	// float64 [15. 51.] <nil>
}

// The axes before the core dimensions broadcast. Here one y serves both rows of x.
func Example_saxpyOnRows() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	saxpy := elemwise.MustKernel("(),(t),(t)->(t); a, x, y -> out", "for i := range t { out[i] = a*x[i] + y[i] }")
	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 4, 5, 6}, 2, 3)
	y := []float32{10, 20, 30}
	fmt.Println(saxpy.Call(2, x, y))
	fmt.Println(saxpy.Call([]float32{1, 10}, x, y))
	// Output:
	// [[12. 24. 36.]
	//  [18. 30. 42.]] <nil>
	// [[11. 22. 33.]
	//  [50. 70. 90.]] <nil>
}

// A kernel is text, so a program can write one as it runs. No input has the dimension n, and
// Dim gives its size.
func Example_formulasAtRunTime() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	formulas := []string{"x[0] + x[1]", "p[1] * x[0]**2", "exp(-p[0]*x[1]) + sin(pi*x[0])"}
	var body strings.Builder
	for i, formula := range formulas {
		fmt.Fprintf(&body, "y[%d] = %s\n", i, formula)
	}
	model, err := elemwise.NewKernel("(n0),(n1)->(n); x, p -> y", body.String())
	if err != nil {
		fmt.Println(err)
		return
	}

	points, _ := elemwise.FromSlice(dev, []float64{0.5, 0, 0, 2}, 2, 2)
	y, _ := model.Call(points, []float64{0.5, 4}, elemwise.Dim("n", len(formulas)))
	values, err := elemwise.ToSlice[float64](y)
	fmt.Printf("%v %.3f %v\n", y.Shape(), values, err)
	// Output:
	// [2 3] [0.500 1.000 2.000 2.000 0.000 0.368] <nil>
}
