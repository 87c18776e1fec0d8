package elemwise_test

import (
	"fmt"

	"github.com/gpuelem/gpuelem/elemwise"
)

// The preamble sees T, and the kernel broadcasts and folds as any other does.
func ExampleNewCUDAKernel() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	gcd, err := elemwise.NewCUDAKernel("T a, T b -> T out", "out = euclid(a, b);", `
		__device__ T euclid(T a, T b) {
			while (b != 0) { T rest = a % b; a = b; b = rest; }
			return a;
		}`)
	if err != nil {
		panic(err)
	}
	x, _ := elemwise.FromSlice(dev, []int32{84, 36, 30})
	fmt.Println(gcd.Call(x, 8))
	fmt.Println(gcd.Associative().Reduce(x))
	// Output:
	// [4 4 2] <nil>
	// 6 <nil>
}

// NumPy's notation gives the core dimensions, and a call takes the first types that are safe for it.
func ExampleNewKernel_signatures() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	dot := elemwise.MustKernel(`(n),(n)->();
		float32 u, float32 v -> float32 out;
		float64 u, float64 v -> float64 out`, "out = sum(u*v)")
	narrow, _ := dot.Call([]int16{1, 2}, []float32{3, 4}, elemwise.On(dev))
	wide, _ := dot.Call([]int32{1, 2}, []float32{3, 4}, elemwise.On(dev))
	fmt.Println(narrow, narrow.DType(), wide.DType())
	// Output:
	// 11.0 float32 float64
}

// The text is checked as far as it can be with no compiler.
func ExampleMustCUDAKernel() {
	popcount := elemwise.MustCUDAKernel("uint32 x -> int32 ones", "ones = __popc(x);", "")
	for _, arg := range popcount.Args() {
		fmt.Println(arg.Type, arg.Name)
	}
	// Output:
	// uint32 x
	// int32 ones
}
