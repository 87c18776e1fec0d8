package elemwise_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/elemwise"
)

// One function serves an elementwise kernel, and one that takes whole rows.
func ExampleNewKernelWithPreamble() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	const preamble = "func leaky(x, slope=0.25) { return where(x > 0, x, slope*x) }"
	each, err := elemwise.NewKernelWithPreamble("", "out = leaky(x)", preamble)
	if err != nil {
		panic(err)
	}
	total := elemwise.MustKernelWithPreamble("x[n] -> out", "out = sum(leaky(x, slope=0.5))", preamble)

	x, _ := elemwise.FromSlice(dev, []float32{-4, 1, 2})
	fmt.Println(each.Call(x))
	fmt.Println(total.Call(x))
	// Output:
	// [-1.  1.  2.] <nil>
	// 1.0 <nil>
}

func ExampleMustKernelWithPreamble() {
	k := elemwise.MustKernelWithPreamble("", "q, r = split(a, 10)", "func split(x, by) { return x // by, x % by }")
	fmt.Println(k.Outputs())
	// Output: [q r]
}
