package codegen_test

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
)

// The four stages take a text to the source and the grid of a launch.
func Example() {
	kernel, err := codegen.Parse("a, x -> out", "out = a*x")
	if err != nil {
		log.Panic(err)
	}

	shape := []int{1 << 20}
	vector := codegen.Layout{Shape: shape, Strides: []int{1}}
	operands := []codegen.Operand{
		{DType: dtype.Float64, Scalar: true, Weak: true},
		{DType: dtype.Float32, Layout: vector},
		{Layout: vector}, // the output, whose type is left to the kernel
	}
	program, err := kernel.Check(operands, codegen.Options{})
	if err != nil {
		log.Panic(err)
	}
	operands[2].DType = program.Type(2)

	var launch codegen.Launch
	if err := program.Plan(codegen.Call{Shape: shape, Operands: operands}, &launch); err != nil {
		log.Panic(err)
	}
	source, err := program.Source(launch.Variant)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(program.Type(2), launch.Variant, launch.Blocks, launch.Threads)
	fmt.Println(strings.Contains(source, codegen.Entry))
	// Output:
	// float32 scalar,flat,flat 1024 256
	// true
}

func ExampleParse() {
	kernel, _ := codegen.Parse("a[m,n], x[n] -> y[m]", "y = a @ x")
	fmt.Println(kernel.Dims(), kernel.Args()[0].Dims, kernel.Outputs())

	_, err := codegen.Parse("x -> y", "y = x +")
	if mistake, ok := errors.AsType[*codegen.Error](err); ok {
		fmt.Println(mistake.Part, mistake.Line, mistake.Column)
	}
	// Output:
	// [m n] [m n] [2]
	// body 1 8
}

// Only a compiler finds a mistake in CUDA C, and Locate reads its place from the log.
func ExampleParseCUDA() {
	kernel, _ := codegen.ParseCUDA("float32 x -> float32 y", "y = x * scale;", "")
	program, _ := kernel.Check([]codegen.Operand{{DType: dtype.Float32}, {}}, codegen.Options{})
	source, _ := program.Source(codegen.Variant{})

	fromCompiler := errors.New(`<body>:1:9: error: use of undeclared identifier 'scale'`)
	fmt.Println(codegen.Locate(fromCompiler, source))
	// Output:
	// body:1:9: use of undeclared identifier 'scale'
	//     y = x * scale;
	//             ^~~~~
}

// NumPy takes the square root of an int16 as a float32.
func ExampleParseFunction() {
	kernel, _ := codegen.ParseFunction("sqrt")
	program, _ := kernel.Check([]codegen.Operand{{DType: dtype.Int16}, {}}, codegen.Options{})
	fmt.Printf("%v\n", program.Types())
	// Output: [int16 float32]
}

func ExampleKernel_Fold() {
	kernel, _ := codegen.Parse("a, b -> out", "out = 10*a + b")
	scan, _ := kernel.Fold(codegen.Accumulate, false)
	fmt.Println(kernel.HasCore(), scan.HasCore(), scan.FromLeft())
	// Output: false true true
}

func ExampleLookup() {
	f, _ := codegen.Lookup("mod")
	fmt.Println(f, f.Operator)
	// Output: remainder(a, b) %
}

func ExampleFunctions() {
	for _, f := range slices.Concat(codegen.Functions(), codegen.Reductions(), codegen.Picks()) {
		if strings.HasSuffix(f.Name, "max") {
			fmt.Println(f.Name)
		}
	}
	// Output:
	// fmax
	// max
	// argmax
	// cummax
}
