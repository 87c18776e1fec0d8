package hosttest

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/gpuelem/gpuelem/elemwise"
)

// A matrix goes from gonum to the device, and from there into a tensor.
func Example() {
	ctx := context.Background()
	m := mat.NewDense(2, 2, []float64{1, 2, 3, 4})
	t := tensor.New(tensor.WithShape(2, 2), tensor.Of(tensor.Float64))

	x, err := elemwise.FromHost(dev, elemwise.HostMatrix(m.RawMatrix()))
	if err != nil {
		log.Panic(err)
	}
	defer x.Close()
	err = x.CopyTo(ctx, elemwise.HostView(t.Float64s(), t.Shape(), t.Strides()))
	fmt.Println(t.Float64s(), err)
	// Output: [1 2 3 4] <nil>
}
