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

// These stages take a text to the source and the grid of a launch.
func Example() {
	kernel, err := codegen.Parse("a, x -> out", "out = a*x")
	if err != nil {
		log.Panic(err)
	}

	call := codegen.Call{Args: kernel.Args(), Operands: []codegen.Operand{
		{DType: dtype.Float64, Scalar: true, Weak: true},
		{DType: dtype.Float32, Layout: codegen.Layout{Shape: []int{1 << 20}, Strides: []int{1}}},
		{}, // the output, which is left to the kernel
	}}
	program, err := kernel.Check(call.Operands, codegen.CheckOptions{})
	if err != nil {
		log.Panic(err)
	}

	planner := program.NewPlanner()
	if err := planner.Resolve(&call); err != nil {
		log.Panic(err)
	}
	call.Operands[2] = codegen.Operand{DType: program.Type(2), Layout: planner.OutputLayout(2)}
	var plan codegen.Plan
	if err := planner.Plan(&plan); err != nil {
		log.Panic(err)
	}

	step := plan.Steps[0]
	source, err := program.Source(step.Variant)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(program.Type(2), step.Variant, step.Blocks, step.Threads)
	fmt.Println(strings.Contains(source, codegen.Entry), codegen.HasFastMath(source))
	// Output:
	// float32 scalar,flat,flat 1024 256
	// true false
}

func ExampleParse() {
	kernel, _ := codegen.Parse("a[m,n], x[n] -> y[m]", "y = a @ x")
	fmt.Println(kernel.Args()[0].Dims, kernel.Outputs())

	_, err := codegen.Parse("x -> y", "y = x +")
	if mistake, ok := errors.AsType[*codegen.Error](err); ok {
		fmt.Println(mistake.Part, mistake.Line, mistake.Column)
	}
	// Output:
	// [m n] [2]
	// body 1 8
}

func ExampleArg_CoreShape() {
	kernel, _ := codegen.Parse("x[h,w] -> y[h-1, 2*w]", "y = 0")
	sizes := map[string]int{"h": 4, "w": 5}
	y := kernel.Args()[1]
	fmt.Println(y.Dims, y.CoreShape(func(name string) int { return sizes[name] }))
	// Output: [h-1 2*w] [3 10]
}

func ExampleProgram_SizesFrom() {
	kernel, _ := codegen.Parse("x[n], k, scale -> y[m]", "y = scale * x[:k]")
	number := codegen.Operand{DType: dtype.Int64, Scalar: true, Weak: true}
	program, _ := kernel.Check([]codegen.Operand{{DType: dtype.Float32}, number, number, {}}, codegen.CheckOptions{})
	fmt.Println(program.SizesFrom(1), program.SizesFrom(2))
	// Output: true false
}

// Only a compiler finds a mistake in CUDA C, and Locate reads its place from the log.
func ExampleParseCUDA() {
	kernel, _ := codegen.ParseCUDA("float32 x -> float32 y", "y = x * scale;", "")
	program, _ := kernel.Check([]codegen.Operand{{DType: dtype.Float32}, {}}, codegen.CheckOptions{})
	source, _ := program.Source(codegen.Generic{})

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
	program, _ := kernel.Check([]codegen.Operand{{DType: dtype.Int16}, {}}, codegen.CheckOptions{})
	fmt.Printf("%v\n", program.Types())
	// Output: [int16 float32]
}

func ExampleKernel_Fold() {
	kernel, _ := codegen.Parse("a, b -> out", "out = 10*a + b")
	scan, _ := kernel.Fold(codegen.Accumulate, false)
	fmt.Println(len(kernel.Args()), len(scan.Args()), scan.Args()[0].Dims != nil)
	// Output: 3 2 true
}

func ExampleLookup() {
	f, _ := codegen.Lookup("mod")
	fmt.Println(f, f.Operator)
	// Output: remainder(a, b) %
}

func ExampleFunctions() {
	for _, f := range slices.Concat(codegen.Functions(), codegen.Reductions(), codegen.Primitives()) {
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

// Options can be compared, since their lists are immutable.
func ExampleOptions() {
	options := func(k int) codegen.Options {
		return codegen.Options{MinShape: codegen.IntsOf(2, 3), Dims: codegen.SizeOf("k", k), Indices: 1}
	}
	last := options(5)
	fmt.Println(last == options(5), last == options(6))
	fmt.Printf("%q\n", codegen.IndexName(last.Indices-1))
	// Output:
	// true false
	// "index 0"
}
