package elemwise_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

var axpy = elemwise.MustKernel("T a, T x, T y -> T out", "out = a*x + y")

func Example() {
	dev, err := elemwise.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3}, 3, 1)
	y, _ := elemwise.FromSlice(dev, []float32{10, 20})
	out, err := axpy.Call(2.5, x, y.Slice("::-1"))
	if err != nil {
		log.Panic(err)
	}
	defer out.Close()

	fmt.Println(out)
	fmt.Println(elemwise.ToSlice[float32](out))
	// Output:
	// [[22.5 12.5]
	//  [25.  15. ]
	//  [27.5 17.5]]
	// [22.5 12.5 25 15 27.5 17.5] <nil>
}

// Shifted views make a stencil. The output may overlap the inputs.
func ExampleKernel_Run() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	smooth := elemwise.MustKernel("left, right -> mid", "mid = (left + right) / 2")
	u, _ := elemwise.FromSlice(dev, []float32{0, 0, 8, 0, 0})
	if err := smooth.Run(u.Slice(":-2"), u.Slice("2:"), u.Slice("1:-1")); err != nil {
		log.Panic(err)
	}
	fmt.Println(u)
	// Output: [0. 4. 0. 4. 0.]
}

func ExampleKernel_CallAll() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	collatz := elemwise.MustKernel("start -> steps, peak", `
		n, steps, peak = start, 0, start
		for n > 1 {
			n = n%2 == 0 ? n//2 : 3*n + 1
			peak = max(peak, n)
			steps++
		}`)
	results, err := collatz.CallAll(elemwise.Named("start", []int{6, 7, 27}), elemwise.On(dev))
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(results[0], results[1])
	// Output: [  8  16 111] [  16   52 9232]
}

func ExampleKernel_Source() {
	image := elemwise.Placeholder(dtype.Uint8, 1080, 1920, 3)
	source, _ := elemwise.MustKernel("", "out = float32(x) / 255").Source(image)
	for line := range strings.Lines(source) {
		if strings.Contains(line, "  out = ") {
			fmt.Print(line)
		}
	}
	// Output: out = float(x) / 255.0f;
}

func ExampleNewKernel() {
	_, err := elemwise.NewKernel("a, b -> out", "out = a * bb")
	fmt.Println(err)
	// Output:
	// body:1:11: undefined name "bb" (arguments are a, b, out)
	//     out = a * bb
	//               ^~
	// hint: did you mean b?
}

func ExampleArray_Slice() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	a, _ := elemwise.Arange(dev, dtype.Int32, 0, 2000, 1)
	fmt.Println(a)
	fmt.Println(a.Reshape(-1, 4).Slice(":2, ::-2").T())
	fmt.Println(a.Reshape(-1, 4).Index(elemwise.At(-1), elemwise.From(1).Step(2)))
	fmt.Println(a.Slice("2000").T().Err())
	// Output:
	// [   0    1    2 ... 1997 1998 1999]
	// [[3 7]
	//  [1 5]]
	// [1997 1999]
	// index 2000 is out of range for axis 0 of shape (2000,)
}

func ExampleArray_Wait() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	logit := elemwise.MustKernel("", "assert 0 < p < 1; out = log(p / (1 - p))")
	out, _ := logit.Call([]float64{0.5, 1.5}, elemwise.On(dev))
	err := out.Wait(context.Background())
	fmt.Println(errors.Is(err, elemwise.ErrFault), err)
	// Output:
	// true body:1:1: assertion failed
	//     assert 0 < p < 1; out = log(p / (1 - p))
	//     ^~~~~~~~~~~~~~~~
}
