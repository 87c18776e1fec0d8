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

// thisDevice returns "cuda:0", or "cpu" on a machine with no GPU.
func thisDevice() string {
	dev, err := elemwise.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer dev.Close()
	return dev.Info().ID
}

// A bundle is built once, and then serves any shape and view with no compiler.
func ExampleKernelFile_Warm() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	bundle := filepath.Join(dir, "kernels.bundle")

	// For another machine's GPUs, set Archs in place of Device: []string{"sm_80", "sm_90"}.
	kernels := elemwise.MustKernelFile(kernelsTOML)
	if _, err := kernels.Warm(context.Background(), elemwise.WarmConfig{Device: thisDevice(), Bundle: bundle}); err != nil {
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

// A run records the kernels that it calls, and the file that it leaves is all that a bundle needs.
func ExampleWithRecord() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	recorded, bundle := filepath.Join(dir, "kernels.toml"), filepath.Join(dir, "kernels.bundle")

	scale := elemwise.MustKernel("float32 k, float32 x -> float32 out", "out = k*x")
	run := func(options ...elemwise.DeviceOption) {
		dev, err := elemwise.Open("auto", options...)
		if err != nil {
			log.Panic(err)
		}
		defer dev.Close()
		out, _ := scale.Call(10, []float32{1, 2, 3}, elemwise.On(dev))
		fmt.Println(out, "from the bundle:", dev.CacheStats().BundleHits)
	}
	run(elemwise.WithRecord(recorded))

	kernels, err := elemwise.LoadKernelFile(recorded)
	if err != nil {
		log.Panic(err)
	}
	if _, err := kernels.Warm(context.Background(), elemwise.WarmConfig{Device: thisDevice(), Bundle: bundle}); err != nil {
		log.Panic(err)
	}

	embedded, _ := os.ReadFile(bundle) // a program would have this from go:embed
	run(elemwise.WithBundle(embedded), elemwise.WithNVRTC("off"))
	// Output:
	// [10. 20. 30.] from the bundle: 0
	// [10. 20. 30.] from the bundle: 1
}

func ExampleParseKernelFile() {
	kernels, err := elemwise.ParseKernelFile(kernelsTOML)
	if err != nil {
		log.Panic(err)
	}
	scale, err := kernels.Kernel("scale")
	fmt.Println(scale.Outputs(), err)
	_, err = kernels.Kernel("shift")
	fmt.Println(err)
	// Output:
	// [out] <nil>
	// kernel file has no kernel named "shift" (it has scale)
}
