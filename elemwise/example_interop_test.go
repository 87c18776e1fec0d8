package elemwise_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// A view of a Go slice is a source and a destination. This one transposes a padded matrix.
func ExampleHostView() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	padded := []float32{1, 2, 0, 3, 4, 0}
	matrix := elemwise.HostView(padded, []int{2, 2}, []int{3, 1})
	x, _ := elemwise.FromHost(dev, matrix)
	defer x.Close()
	err := x.T().CopyTo(context.Background(), matrix)
	fmt.Println(padded, err)
	// Output: [1 3 0 2 4 0] <nil>
}

func ExampleHostMatrix() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	// With gonum, this is m.RawMatrix().
	raw := struct {
		Rows, Cols int
		Data       []float64
		Stride     int
	}{Rows: 2, Cols: 2, Data: []float64{1, 2, 0, 3, 4}, Stride: 3}
	fmt.Println(elemwise.FromHost(dev, elemwise.HostMatrix(raw)))
	// Output:
	// [[1. 2.]
	//  [3. 4.]] <nil>
}

func ExampleArray_Export() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	x, _ := elemwise.Zeros(dev, dtype.Float32, 3, 4)
	defer x.Close()
	export, err := x.T().Export(dev)
	if err != nil {
		log.Panic(err)
	}
	defer export.Close() // once the other library has queued its work on export.Stream

	err = dev.InContext(func() error {
		// Call cuBLAS or another library here, with export.Pointer.
		fmt.Println(export.DType, export.Shape, export.Strides)
		return nil
	})
	fmt.Println(err)
	// Output:
	// float32 [4 3] [1 4]
	// <nil>
}

func ExampleWrap() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	// An array of our own stands in for another library's allocation.
	theirs, _ := elemwise.FromSlice(dev, []float32{1, 2, 3, 4})
	defer theirs.Close()
	export, _ := theirs.ExportReadOnly(dev)
	defer export.Close()

	memory := elemwise.Memory{Pointer: export.Pointer, DType: dtype.Float32, Shape: []int{2, 2}}
	x, err := elemwise.Wrap(dev, memory, func() { fmt.Println("the memory may be freed") })
	if err != nil {
		log.Panic(err)
	}
	defer x.Close()
	fmt.Println(x)
	// Output:
	// [[1. 2.]
	//  [3. 4.]]
	// the memory may be freed
}

// Our calls take their turn among another library's, on its stream.
func ExampleDevice_WrapStream() {
	dev, _ := elemwise.Open("auto")
	defer dev.Close()

	// A stream of our own stands in for that library's.
	theirs, _ := dev.NewStream()
	defer theirs.Close()

	stream, err := dev.WrapStream(theirs.Handle())
	if err != nil {
		log.Panic(err)
	}
	defer stream.Close()
	fmt.Println(axpy.Call(2, []float32{1, 2}, []float32{10, 20}, elemwise.On(stream)))
	// Output: [12. 24.] <nil>
}
