package queue_test

import (
	"context"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/queue"
	"github.com/gpuelem/gpuelem/internal/testing/fakedriver"
)

// rig is a Set on a fake device, with two streams. The device fails the test if closing the Set leaks anything.
type rig struct {
	*testing.T
	device *fakedriver.Device
	set    *queue.Set
	close  func() error
	a, b   *queue.Stream
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{T: t, device: fakedriver.New(t)}
	set, err := queue.Open(r.device)
	r.ok(err)
	r.set = set
	r.close = sync.OnceValue(set.Close)
	t.Cleanup(func() { r.ok(r.close()) })
	r.a, r.b = r.newStream(), r.newStream()
	return r
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateErrors()); diff != "" {
		r.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) newStream() *queue.Stream {
	r.Helper()
	s, err := r.set.NewStream()
	r.ok(err)
	return s
}

// cell is memory that only kernels use, so it can be a Go value.
type cell struct {
	queue.History
	value int
}

func (r *rig) ops(kernel func()) []driver.Op { return []driver.Op{r.device.Kernel(kernel)} }

func (r *rig) launch(s *queue.Stream, kernel func(), uses ...queue.Use) queue.Mark {
	r.Helper()
	work, err := s.Submit(r.ops(kernel), uses...)
	r.ok(err)
	return work
}

func (r *rig) store(s *queue.Stream, dst *cell, value int) queue.Mark {
	r.Helper()
	return r.launch(s, func() { dst.value = value }, dst.Writing())
}

func (r *rig) move(s *queue.Stream, dst, src *cell) {
	r.Helper()
	r.launch(s, func() { dst.value = src.value }, src.Reading(), dst.Writing())
}

// finish runs streams in the order given, except where one has been made to wait for another.
func (r *rig) finish(streams ...*queue.Stream) {
	for _, s := range streams {
		r.device.Run(s.Handle())
	}
}

// callsDuring counts the calls to the driver that f makes.
func (r *rig) callsDuring(f func()) map[string]int {
	before := r.device.Calls()
	f()
	calls := map[string]int{}
	for name, count := range r.device.Calls() {
		if count > before[name] {
			calls[name] = count - before[name]
		}
	}
	return calls
}

// stall blocks waits in the driver until resume. Its context is cancelled when the first has begun.
func (r *rig) stall() (stalled context.Context, resume func()) {
	stalled, cancel := context.WithCancel(r.Context())
	resumed := make(chan struct{})
	r.device.Before("WaitFor", func() error {
		cancel()
		<-resumed
		return nil
	})
	resume = sync.OnceFunc(func() { close(resumed) })
	r.Cleanup(resume)
	return stalled, resume
}
