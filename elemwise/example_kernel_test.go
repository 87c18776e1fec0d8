package elemwise_test

import (
	"errors"
	"fmt"

	"github.com/gpuelem/gpuelem/elemwise"
)

// With no signature, the inputs are the names that the body reads, in order.
func ExampleMustKernel() {
	kernel := elemwise.MustKernel("", "total += price * count; left = stock - count")
	for _, arg := range kernel.Args() {
		fmt.Println(arg.Name, arg.In, arg.Out)
	}
	fmt.Println(kernel.Outputs())
	// Output:
	// total true true
	// price true false
	// count true false
	// stock true false
	// left false true
	// [total left]
}

// An editor or a form can mark the place of a mistake.
func ExampleKernelError() {
	_, err := elemwise.NewKernel("x -> y", "t = x*x\ny = sqr(t)")
	if mistake, ok := errors.AsType[*elemwise.KernelError](err); ok {
		fmt.Println(mistake.Part, mistake.Line, mistake.Column)
		fmt.Println(mistake.Message)
	}
	// Output:
	// body 2 5
	// unknown function "sqr"
}

// A name that comes from a user is checked with Err.
func ExampleUfunc() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	fmt.Println(elemwise.Ufunc("maximum").Call([]float32{-1, 2}, 0, elemwise.On(dev)))
	fmt.Println(elemwise.Ufunc("maximun").Err())
	// Output:
	// [0. 2.] <nil>
	// no function is named "maximun": did you mean maximum?
}

// Operands broadcast together, and a Go slice or number is one too.
func ExampleKernel_Call() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{1, 2})
	defer x.Close()
	fmt.Println(axpy.Call(2, x, []float32{10, 20}))
	_, err := axpy.Call(2, x, []float32{10, 20, 30})
	fmt.Println(errors.Is(err, elemwise.ErrShape), err)
	// Output:
	// [12. 24.] <nil>
	// true "x" of shape (2,) and "y" of shape (3,) do not broadcast: from the last axis back, sizes must be equal or 1
}

func ExampleKernel_Signatures() {
	scale := elemwise.MustKernel("float32 x -> float32 y; float64 x -> float64 y", "y = 2*x")
	for _, args := range scale.Signatures() {
		fmt.Println(args[0].Type, "->", args[1].Type)
	}
	// Output:
	// float32 -> float32
	// float64 -> float64
}

// The results may differ from NumPy's in their last digits.
func ExampleKernel_FastMath() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	sigmoid := elemwise.MustKernel("", "y = 1 / (1 + exp(-x))").FastMath()
	y, _ := sigmoid.Call([]float32{-1, 0, 1}, elemwise.On(dev))
	defer y.Close()
	values, err := elemwise.ToSlice[float32](y)
	fmt.Printf("%.3f %v\n", values, err)
	// Output: [0.269 0.500 0.731] <nil>
}

func ExampleKernel_Outer() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	fmt.Println(elemwise.Ufunc("maximum").Outer([]float32{1, 3}, []float32{0, 2, 4}, elemwise.On(dev)))
	// Output:
	// [[1. 2. 4.]
	//  [3. 3. 4.]] <nil>
}

// An index that repeats accumulates.
func ExampleKernel_At() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	best, _ := elemwise.FromSlice(dev, []float32{0, 0, 0})
	defer best.Close()
	players, scores := []int{2, 0, 2}, []float32{7, 4, 5}
	err := elemwise.Ufunc("maximum").At(best, players, scores)
	fmt.Println(best, err)
	// Output: [4. 0. 7.] <nil>
}

func ExampleKernel_Accumulate() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	fmt.Println(elemwise.Ufunc("maximum").Accumulate([]float32{3, 1, 4, 1}, elemwise.On(dev)))
	// Output: [3. 3. 4. 4.] <nil>
}

// Each index starts a run.
func ExampleKernel_ReduceAt() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{3, 1, 4, 1, 5})
	defer x.Close()
	fmt.Println(elemwise.Ufunc("maximum").ReduceAt(x, []int{0, 2, 4}))
	// Output: [3. 4. 5.] <nil>
}

// A fold's own kernel has Run, which here scans an array in place.
func ExampleKernel_Folded() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	runningMax := elemwise.Ufunc("maximum").Folded(elemwise.MethodAccumulate)
	x, _ := elemwise.FromSlice(dev, []float32{3, 1, 4, 1})
	defer x.Close()
	err := runningMax.Run(x, x)
	fmt.Println(x, err)
	// Output: [3. 3. 4. 4.] <nil>
}
