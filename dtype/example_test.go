package dtype_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/dtype"
)

func ExampleOf() {
	t := dtype.Of[complex64]()
	fmt.Println(t, t.Size(), t.Kind(), t.Real())
	fmt.Println(dtype.Of[int](), dtype.Of[dtype.F16]())
	// Output:
	// complex64 8 complex float32
	// int64 float16
}

func ExampleParse() {
	fmt.Println(dtype.Parse("Float16"))
	_, err := dtype.Parse("f32")
	fmt.Println(err)
	// Output:
	// float16 <nil>
	// unknown type "f32": write float32
}

func ExampleAll() {
	for _, t := range dtype.All() {
		if t.Size() == 2 {
			fmt.Println(t, t.Kind())
		}
	}
	// Output:
	// int16 signed
	// uint16 unsigned
	// float16 float
	// bfloat16 float
}

func ExamplePromote() {
	fmt.Println(dtype.Promote(dtype.Int8, dtype.Uint8))
	fmt.Println(dtype.Promote(dtype.Int32, dtype.Float32))
	// Output:
	// int16
	// float64
}

// These are the types of x * 2.5, for an x of each type.
func ExamplePromoteWeak() {
	fmt.Println(dtype.PromoteWeak(dtype.Float32, dtype.Float))
	fmt.Println(dtype.PromoteWeak(dtype.Int8, dtype.Float))
	// Output:
	// float32
	// float64
}

func ExampleCanCast() {
	for _, name := range []string{"safe", "same_kind"} {
		rule, _ := dtype.ParseCasting(name)
		fmt.Println(rule, dtype.CanCast(dtype.Float64, dtype.Float32, rule))
	}
	// Output:
	// safe false
	// same_kind true
}

// A float16 keeps 11 significant bits, and its largest value is 65504.
func ExampleNewF16() {
	fmt.Println(dtype.NewF16(2049).Float32(), dtype.NewF16(1e5).Float32())
	// Output: 2048 +Inf
}

// A bfloat16 keeps 8 significant bits, and has the range of a float32.
func ExampleNewBF16() {
	fmt.Println(dtype.NewBF16(257).Float32(), dtype.NewBF16(1e5).Float32())
	// Output: 256 99840
}
