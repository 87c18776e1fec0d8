package codegen_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen"
)

// A mistake in a preamble's function comes with the call that led there.
func ExampleParseWithPreamble() {
	_, err := codegen.ParseWithPreamble("float32 a -> out", "out = odd(a)", "func odd(x) { return x << 1 }")
	fmt.Println(err)
	// Output:
	// preamble:1:24: << is not defined for float32 and integer
	//     func odd(x) { return x << 1 }
	//                            ^~
	// body:1:7: in this call of odd
	//     out = odd(a)
	//           ^~~~~~
	// hint: it works on int8, uint8, int16, uint16, int32, uint32, int64, uint64
}
