package nvrtc_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"github.com/gpuelem/gpuelem/nvrtc"
)

// Compiling needs the library, but no GPU and no driver.
func Example() {
	library, err := nvrtc.Open(nvrtc.Config{})
	if _, missing := errors.AsType[*nvrtc.NotFoundError](err); missing {
		log.Print(err) // which says where it looked
		return
	} else if err != nil {
		log.Panic(err)
	}
	log.Println("NVRTC", library.Version(), "from", library.Path(), "for", library.Archs())

	const source = `extern "C" __global__ void twice(float *x) { x[threadIdx.x] *= 2; }`
	ptx, err := library.Compile(source, "compute_90", nvrtc.Exact)
	if rejected, ok := errors.AsType[*nvrtc.CompileError](err); ok {
		log.Panic(rejected.Log)
	} else if err != nil {
		log.Panic(err)
	}
	if !bytes.Contains(ptx, []byte(".entry twice")) {
		fmt.Printf("the PTX lacks the kernel:\n%s", ptx)
	}
	// Output:
}

// A program that can do without a compiler tells that error from the others.
func ExampleOpen() {
	_, err := nvrtc.Open(nvrtc.Config{Path: "off"})
	if missing, ok := errors.AsType[*nvrtc.NotFoundError](err); ok {
		fmt.Println("no NVRTC, after trying", len(missing.Tried), "places")
	}
	// Output: no NVRTC, after trying 0 places
}
