package codegen_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen"
)

func ExampleComposites() {
	for _, f := range codegen.Composites() {
		if f.Name == "softmax" {
			fmt.Println(f, "gives", f.Doc)
		}
	}
	// Output: softmax(x, axis=None) gives `exp(x) / sum(exp(x))`, with no needless overflow
}
