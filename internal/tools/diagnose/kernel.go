package diagnose

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/elemwise"
)

// checkKernel takes a kernel all the way from its text to its answer.
func checkKernel(dev *elemwise.Device) Finding {
	if err := runKernel(dev); err != nil {
		return found("kernel", Failed, "%s", brief(err))
	}
	return found("kernel", OK, "compiled one, and it gave the right answer on %s", dev.Info().ID)
}

// runKernel leaves its arrays for the device to close.
func runKernel(dev *elemwise.Device) error {
	k, err := elemwise.NewKernel("a, b -> out", "out = a*b")
	if err != nil {
		return err
	}
	a, err := elemwise.FromSlice(dev, []float32{1, 2, 3})
	if err != nil {
		return err
	}
	out, err := k.Call(a, 2.5)
	if err != nil {
		return err
	}
	got, err := elemwise.ToSlice[float32](out)
	if want := []float32{2.5, 5, 7.5}; err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("it gave %v in place of %v; "+
			"reinstall the device's driver and compiler, or try another device", got, want)
	}
	return err
}

// checkWarmed is all that can be asked of a device that has no compiler.
func checkWarmed(dev *elemwise.Device, which string) Finding {
	if err := dev.Check(context.Background()); err != nil {
		return found("kernel", Failed, "%v", err)
	}
	return found("kernel", Warning, "none was run: the device answers, but with no compiler it can run only %s", which)
}
