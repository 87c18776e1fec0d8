package elemwise_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func ExampleOpen() {
	dev, err := elemwise.Open("cpu") // or "cuda:0", or "auto" for a GPU if there is one
	if err != nil {
		log.Panic(err)
	}
	defer dev.Close()
	fmt.Println(dev.Info().ID)

	_, err = elemwise.Open("tpu")
	fmt.Println(errors.Is(err, elemwise.ErrDeviceName))
	// Output:
	// cpu
	// true
}

// A health probe gives the device a deadline.
func ExampleDevice_Check() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	switch err := dev.Check(ctx); {
	case errors.Is(err, elemwise.ErrBroken):
		fmt.Println("restart the process:", err)
	case err != nil:
		fmt.Println("not ready:", err)
	default:
		fmt.Println("ready")
	}
	// Output: ready
}

// A closed array's memory is kept for the next, until Trim gives it back.
func ExampleDevice_MemoryStats() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.Empty(dev, dtype.Uint8, 1<<20)
	fmt.Printf("%+v\n", dev.MemoryStats())
	err := x.Close()
	fmt.Printf("%+v %v\n", dev.MemoryStats(), err)
	err = dev.Trim()
	fmt.Printf("%+v %v\n", dev.MemoryStats(), err)
	// Output:
	// {InUse:1048576 Cached:0 Peak:1048576 Leaked:0}
	// {InUse:0 Cached:1048576 Peak:1048576 Leaked:0} <nil>
	// {InUse:0 Cached:0 Peak:1048576 Leaked:0} <nil>
}

// The device is still usable after an allocation fails.
func ExampleWithMemoryLimit() {
	dev, _ := elemwise.Open("auto", elemwise.WithMemoryLimit(1<<20))
	defer dev.Close()

	_, err := elemwise.Empty(dev, dtype.Float32, 1<<20)
	fmt.Println(errors.Is(err, elemwise.ErrOutOfMemory))
	fmt.Println(elemwise.FromSlice(dev, []float32{1, 2}))
	// Output:
	// true
	// [1. 2.] <nil>
}

// A kernel is compiled once, and a later device, or a later process, finds it on disk.
func ExampleWithCacheDir() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir) //nolint:errcheck // temporary

	for range 2 {
		dev, _ := elemwise.Open("auto", elemwise.WithCacheDir(dir), elemwise.WithCacheSize(64<<20))
		out, _ := axpy.Call(2, []float32{1, 2}, []float32{10, 20}, elemwise.On(dev))
		stats := dev.CacheStats()
		fmt.Println(out, "compiled:", stats.Compiles, "from disk:", stats.DiskHits)
		if err := dev.Close(); err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// [12. 24.] compiled: 1 from disk: 0
	// [12. 24.] compiled: 0 from disk: 1
}

// Faults in the cache are warnings, compiles are at the level Info, and hits at Debug.
func ExampleWithLogger() {
	logger := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	dev, _ := elemwise.Open("auto", elemwise.WithLogger(logger))
	defer dev.Close()

	fmt.Println(axpy.Call(2, []float32{1, 2}, []float32{10, 20}, elemwise.On(dev)))
	// Output: [12. 24.] <nil>
}
