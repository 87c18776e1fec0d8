package npy_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/npy"
)

func Example() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	path := filepath.Join(dir, "weights.npy")

	weights, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 4, 5, 6}, 2, 3)
	defer weights.Close()
	if err := npy.Save(path, weights); err != nil {
		log.Panic(err)
	}

	header, _ := npy.Stat(path) // which needs no device
	fmt.Println(header.DType(), header.Shape())
	fmt.Println(npy.Load(dev, path))
	// Output:
	// float32 [2 3]
	// [[1. 2. 3.]
	//  [4. 5. 6.]] <nil>
}

// One stream can carry several arrays.
func ExampleRead() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.FromSlice(dev, []int32{1, 2, 3})
	defer x.Close()
	var stream bytes.Buffer
	if err := errors.Join(npy.Write(&stream, x), npy.Write(&stream, x.Slice("1:"))); err != nil {
		log.Panic(err)
	}

	for {
		a, err := npy.Read(dev, &stream)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Panic(err)
		}
		fmt.Println(a)
	}
	// Output:
	// [1 2 3]
	// [2 3]
}
