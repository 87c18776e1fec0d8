package elemwise

import (
	"context"
	"fmt"

	"github.com/gpuelem/gpuelem/internal/arrayfmt"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Text waits for the array, and formats it as NumPy's print does. Of a large one,
// only the edges are copied from the device.
func (a *Array) Text() (string, error) {
	shown := a.self()
	if arrayfmt.Summarised(shown.layout.Shape) {
		if err := a.Wait(context.Background()); err != nil { // for a fault between the edges
			return "", err
		}
		shown = a.view(func(l layout.Layout) (layout.Layout, error) { return l.Edges(arrayfmt.Edge), nil })
	}
	data, err := shown.Bytes()
	if err != nil {
		return "", err
	}
	return arrayfmt.Format(a.dtype, a.layout.Shape, data), nil
}

// String is [Array.Text], with any error in place of the elements. It takes no fault from later reads.
func (a *Array) String() string {
	ctx, text := context.Background(), ""
	err := a.await(ctx, func(ec *execContext) error { return ec.device.faults.Peek(ctx, &a.buffer.faults, a.elements()) })
	if err == nil {
		text, err = a.Text()
	}
	if err != nil {
		return fmt.Sprintf("<array: %v>", err)
	}
	return text
}
