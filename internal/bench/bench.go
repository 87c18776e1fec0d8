// Package bench times workloads against their floor: the time that the device
// takes to copy as many bytes as they must move. It measures as
// testdata/bench/peers.py does, so the two sets of figures can be compared.
package bench

import (
	"errors"
	"slices"
	"time"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/workload"
)

const (
	warmUpCalls = 3
	batchCalls  = 20
	batches     = 5

	gpuCopyBytes = 1 << 30
	cpuCopyBytes = 64 << 20 // a GiB would take a CPU half a minute
)

// Timing is the cost of one call.
type Timing struct {
	Microseconds float64
	Bytes        int // the fewest that the call must read and write
}

// GBps returns the rate at which the call moves its bytes, in 10^9 a second.
func (t Timing) GBps() float64 { return float64(t.Bytes) / t.Microseconds / 1e3 }

// Floor returns the microseconds that the call would take at the rate of a copy.
func (t Timing) Floor(copying Timing) float64 {
	return copying.Microseconds * float64(t.Bytes) / float64(copying.Bytes)
}

// Copy times a large copy within the device's memory.
func Copy(dev *elemwise.Device) (_ Timing, err error) {
	size := gpuCopyBytes
	if dev.Info().ID == "cpu" {
		size = cpuCopyBytes
	}
	src, err := workload.Random(dev, "copy", dtype.Uint8, size)
	if err != nil {
		return Timing{}, err
	}
	defer func() { err = errors.Join(err, src.Close()) }()
	dst, err := elemwise.Empty(dev, dtype.Uint8, size)
	if err != nil {
		return Timing{}, err
	}
	defer func() { err = errors.Join(err, dst.Close()) }()

	us, err := microseconds(dev, func() error { return dst.CopyFrom(src) })
	return Timing{us, 2 * size}, err
}

// Call times a job. Each call allocates and frees the outputs that have no operand.
func Call(dev *elemwise.Device, job workload.Job) (_ Timing, err error) {
	operands, err := job.Load(dev)
	if err != nil {
		return Timing{}, err
	}
	defer func() { err = errors.Join(err, operands.Close()) }()
	args, names := operands.Args(), job.Kernel.Outputs()

	// call shows each output to visit, before it frees it.
	call := func(visit func(*elemwise.Array) error) error {
		outputs, err := job.Kernel.CallAll(args...)
		for i, out := range outputs {
			if err == nil {
				err = visit(out)
			}
			if !operands.Has(names[i]) {
				err = errors.Join(err, out.Close())
			}
		}
		return err
	}

	// The first call compiles, sizes the outputs and shows any fault in the data.
	t := Timing{Bytes: operands.InputBytes()}
	err = call(func(out *elemwise.Array) error {
		t.Bytes += out.Size() * out.DType().Size()
		return out.Wait()
	})
	if err != nil {
		return Timing{}, err
	}
	t.Microseconds, err = microseconds(dev, func() error { return call((*elemwise.Array).Err) })
	return t, err
}

// microseconds returns the time of one call, in the median batch of back-to-back calls.
func microseconds(dev *elemwise.Device, call func() error) (float64, error) {
	batch := func(calls int) (float64, error) {
		start := time.Now()
		for range calls {
			if err := call(); err != nil {
				return 0, err
			}
		}
		err := dev.Sync()
		return time.Since(start).Seconds() * 1e6 / float64(calls), err
	}

	_, err := batch(warmUpCalls)
	times := make([]float64, batches)
	for i := 0; i < batches && err == nil; i++ {
		times[i], err = batch(batchCalls)
	}
	slices.Sort(times)
	return times[batches/2], err
}
