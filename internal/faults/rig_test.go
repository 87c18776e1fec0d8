package faults_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
	"github.com/gpuelem/gpuelem/internal/status"
	"github.com/gpuelem/gpuelem/internal/testing/fakedriver"
)

// code is a fault, by the number that its kernel raised.
type code uint32

// none is the code of a kernel that can fault, and does not.
const none code = 0

func (c code) Error() string { return fmt.Sprint("fault ", uint32(c)) }

type program struct{}

func (program) Fault(s status.Status) error { return code(s.Fault) }

// rig submits calls to a fake device in the way that package elemwise does.
type rig struct {
	*testing.T
	device  *fakedriver.Device
	set     *queue.Set
	tracker *faults.Tracker
	a, b    *stream
	buffers []*buffer
}

type stream struct {
	*queue.Stream
	origin *faults.Origin
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{T: t, device: fakedriver.New(t)}
	set, err := queue.Open(r.device)
	r.ok(err)
	r.set = set
	r.tracker = faults.NewTracker(r.device, set)
	r.a, r.b = r.newStream(), r.newStream()
	t.Cleanup(func() {
		r.ok(set.Close())
		r.ok(r.tracker.Close())
		for _, b := range r.buffers {
			r.ok(r.device.Free(b.addr))
		}
	})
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

func (r *rig) newStream() *stream {
	r.Helper()
	s, err := r.set.NewStream()
	r.ok(err)
	return &stream{s, &faults.Origin{Handle: s.Handle()}}
}

type buffer struct {
	addr    uint64
	history queue.History
	taints  faults.Taints
}

// array is a view of a buffer, with one axis.
type array struct {
	*buffer
	faults.Elements
}

// newArray returns n elements of 4 bytes.
func (r *rig) newArray(n int) array {
	r.Helper()
	addr, err := r.device.Alloc(4 * n)
	r.ok(err)
	b := &buffer{addr: addr}
	r.buffers = append(r.buffers, b)
	return array{b, faults.Elements{Layout: layout.C([]int{n}), Base: addr, Size: 4}}
}

// view returns n of the buffer's elements.
func (a array) view(first, n, stride int) array {
	a.Layout = layout.Layout{Shape: []int{n}, Strides: []int{stride}, Offset: first}
	return a
}

func (a array) slice(first, end int) array { return a.view(first, end-first, 1) }

// step describes a call that sets out from some inputs.
func step(check int, out array, inputs ...array) faults.Step {
	var accesses []faults.Access
	for _, in := range inputs {
		accesses = append(accesses, faults.Access{Taints: &in.taints, Elements: in.Elements, Reads: true})
	}
	accesses = append(accesses, faults.Access{Taints: &out.taints, Elements: out.Elements, Writes: true})
	return faults.Step{Accesses: accesses, Check: check}
}

type observer func(queue.Mark)

func (o observer) OnSubmit(work queue.Mark) { o(work) }

// submit queues some steps as one piece of work. It has a check for each code.
func (r *rig) submit(s *stream, codes []code, steps []faults.Step, uses ...queue.Use) error {
	checks := make([]faults.Check, len(codes))
	if err := r.tracker.Reserve(checks); err != nil {
		return err
	}
	var ops []driver.Op
	for i, c := range codes {
		checks[i].Program = program{}
		slot := r.device.Bytes(checks[i].Addr, faults.SlotBytes)
		ops = append(ops, r.device.Kernel(func() {
			if c != none {
				binary.NativeEndian.PutUint32(slot, uint32(c))
			}
		}))
	}
	record := func(work queue.Mark) { r.tracker.Record(work, s.origin, checks, steps) }
	_, err := s.SubmitObserved(observer(record), ops, uses)
	return err
}

func uses(out array, inputs []array) (all []queue.Use) {
	for _, in := range inputs {
		all = append(all, in.history.Reading())
	}
	return append(all, out.history.Writing())
}

func (r *rig) tryRaise(s *stream, c code, out array, inputs ...array) error {
	return r.submit(s, []code{c}, []faults.Step{step(0, out, inputs...)}, uses(out, inputs)...)
}

// raise is a call that can fault.
func (r *rig) raise(s *stream, c code, out array, inputs ...array) {
	r.Helper()
	r.ok(r.tryRaise(s, c, out, inputs...))
}

// compute is a call that cannot fault.
func (r *rig) compute(s *stream, out array, inputs ...array) {
	r.Helper()
	r.ok(r.submit(s, nil, []faults.Step{step(faults.NoCheck, out, inputs...)}, uses(out, inputs)...))
}

func (r *rig) report(a array) error { return r.tracker.Report(r.Context(), &a.taints, a.Elements) }

// reports checks what each of some waits for an array returns.
func (r *rig) reports(what string, a array, want ...error) {
	r.Helper()
	var got []error
	for range want {
		got = append(got, r.report(a))
	}
	r.equal(what, got, want)
}

// cancelWait is a wait for an array that is cancelled while the array's work still runs.
func (r *rig) cancelWait(a array) error {
	ctx, cancel := context.WithCancel(r.Context())
	var returned sync.WaitGroup
	returned.Add(1)
	defer returned.Done()
	r.device.Before("WaitFor", func() error {
		cancel()
		returned.Wait()
		return nil
	})
	return r.tracker.Report(ctx, &a.taints, a.Elements)
}
