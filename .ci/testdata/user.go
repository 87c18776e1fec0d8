// A program of another module's, which .ci/install builds.
package main

import (
	"fmt"
	"log"

	"github.com/gpuelem/gpuelem/elemwise"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	dev := must(elemwise.Open("auto"))
	defer dev.Close() //nolint:errcheck // the process ends
	a := must(elemwise.FromSlice(dev, []int64{1, 2, 3}, 3, 1))
	b := must(elemwise.FromSlice(dev, []int64{10, 20}))
	fmt.Println(must(elemwise.MustKernel("a, b -> out", "out = a*b").Call(a, b)))
}
