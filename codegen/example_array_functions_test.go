package codegen_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen"
)

func ExampleArrayFunctions() {
	for _, f := range codegen.ArrayFunctions() {
		if f.Name == "roll" {
			fmt.Println(f, "is also the kernel", f.Signature)
		}
	}
	// Output: roll(a, shift, axis=None) is also the kernel a[n], shift -> out[n]
}
