package nvrtc_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/gpuelem/gpuelem/nvrtc"
)

// Compiling needs the library, but no GPU and no driver.
func Example() {
	library, err := nvrtc.Open(nvrtc.Config{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("NVRTC", library.Version(), "from", library.Path(), "for", library.Archs())

	const source = `extern "C" __global__ void twice(float *x) { x[threadIdx.x] *= 2; }`
	ptx, err := library.Compile(source, "compute_90", nvrtc.Exact)
	if rejected, ok := errors.AsType[*nvrtc.CompileError](err); ok {
		log.Panic(rejected.Log)
	} else if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%s", ptx)
}

// A program that can do without a compiler tells that error from the others.
func ExampleOpen() {
	_, err := nvrtc.Open(nvrtc.Config{Path: "off"})
	if missing, ok := errors.AsType[*nvrtc.NotFoundError](err); ok {
		fmt.Println("no NVRTC, after trying", len(missing.Tried), "places")
	}
	// Output: no NVRTC, after trying 0 places
}
