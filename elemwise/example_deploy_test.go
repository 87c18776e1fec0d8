package elemwise_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/gpuelem/gpuelem/elemwise"
)

// A program would have this from go:embed.
var kernelsTOML = []byte(`
[[kernel]]
name = "scale"
args = "float32 k, float32 x -> float32 out"
body = "out = k*x"
operands = { k = 2.5, x = "float32[1024]" }
`)

// A bundle is built once, and then serves any shape and view with no compiler.
func ExampleKernelFile_Warm() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	bundle := filepath.Join(dir, "kernels.bundle")

	// For another machine's GPUs, set Archs too: []string{"sm_80", "sm_90"}.
	kernels := elemwise.MustKernelFile(kernelsTOML)
	if _, err := kernels.Warm(context.Background(), elemwise.WarmConfig{Bundle: bundle}); err != nil {
		log.Panic(err)
	}

	dev, err := elemwise.Open("auto", elemwise.WithBundleFile(bundle), elemwise.WithNVRTC("off"))
	if err != nil {
		log.Panic(err)
	}
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []float32{1, 2, 3})
	fmt.Println(kernels.MustKernel("scale").Call(10, x))
	fmt.Printf("%+v\n", dev.CacheStats())
	// Output:
	// [10. 20. 30.] <nil>
	// {MemoryHits:0 BundleHits:1 DiskHits:0 Compiles:0 GenericFallbacks:0}
}
