// Package bench times workloads against their floor: the time that the device
// takes to copy as many bytes as they must move. It measures as
// testdata/bench/peers.py does, so the two sets of figures can be compared.
package bench

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

const (
	warmUpCalls = 3
	batchCalls  = 20
	batches     = 5

	// Making large operands may free others, and a GPU's memory is slower for a moment after that.
	largeBytes = 128 << 20
	settling   = 40 * time.Millisecond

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

// Bench times and checks jobs on one device, for one goroutine.
type Bench struct {
	dev   *elemwise.Device
	tiles *workload.Tiles
}

// New returns a Bench for dev. The caller closes it.
func New(dev *elemwise.Device) *Bench { return &Bench{dev, workload.NewTiles(dev)} }

// Close frees the random data that the jobs shared.
func (b *Bench) Close() error { return b.tiles.Close() }

// Copy times a large copy within the device's memory.
func (b *Bench) Copy() (_ Timing, err error) {
	size := gpuCopyBytes
	if b.dev.Info().ID == "cpu" {
		size = cpuCopyBytes
	}
	src, err := b.tiles.Random("copy", dtype.Uint8, size)
	if err != nil {
		return Timing{}, err
	}
	defer func() { err = errors.Join(err, src.Close()) }()
	dst, err := elemwise.Empty(b.dev, dtype.Uint8, size)
	if err != nil {
		return Timing{}, err
	}
	defer func() { err = errors.Join(err, dst.Close()) }()

	us, err := microseconds(b.dev, func() error { return dst.CopyFrom(src) })
	return Timing{us, 2 * size}, err
}

// Call times a job. Each call allocates and frees the outputs that have no operand.
func (b *Bench) Call(job workload.Job) (_ Timing, err error) {
	operands, err := job.LoadTiled(b.tiles)
	if err != nil {
		return Timing{}, err
	}
	defer func() { err = errors.Join(err, operands.Close()) }()
	args, names := operands.Args(), job.Kernel.Outputs()

	// The first call compiles, sizes the outputs and shows any fault in the data.
	t := Timing{Bytes: operands.InputBytes() + operands.OutputBytes()}
	outputs, err := job.Kernel.CallAll(args...)
	for i, out := range outputs {
		if _, given := operands.Output(names[i]); !given {
			t.Bytes += out.Size() * out.DType().Size()
		}
	}
	if err := errors.Join(err, wait(outputs), closeAll(outputs)); err != nil {
		return Timing{}, err
	}
	if t.Bytes >= largeBytes {
		time.Sleep(settling)
	}
	t.Microseconds, err = microseconds(b.dev, func() error {
		outputs, err := job.Kernel.CallAll(args...)
		return errors.Join(err, closeAll(outputs))
	})
	return t, err
}

// wait returns the first fault, since one call's outputs all have the same.
func wait(arrays []*elemwise.Array) error {
	for _, a := range arrays {
		if err := a.Wait(context.Background()); err != nil {
			return err
		}
	}
	return nil
}

// closeAll frees the outputs that a call allocated. Those with operands are views, which it leaves alone.
func closeAll(arrays []*elemwise.Array) (err error) {
	for _, a := range arrays {
		err = errors.Join(err, a.Close())
	}
	return err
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
		err := dev.Sync(context.Background())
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
