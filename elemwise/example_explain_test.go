package elemwise_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func ExampleKernel_Explain() {
	k := elemwise.MustKernel("a[n,n], x[n] -> out[n]", "y = a @ x\nout = a @ y")
	e, _ := k.Explain(elemwise.Placeholder(dtype.Float32, 4096, 4096), elemwise.Placeholder(dtype.Float32, 4096))
	for _, stage := range e.Stages {
		fmt.Println(stage.Kind, "stage for line", stage.Lines)
	}
	fmt.Println(e.ScratchBytes, "bytes of scratch memory")
	// Output:
	// reduce stage for line [1]
	// reduce stage for line [2]
	// 16384 bytes of scratch memory
}
