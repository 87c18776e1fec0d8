package queue_test

import (
	"context"
	"errors"
	"testing"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/queue"
	"github.com/gpuelem/gpuelem/internal/testing/fakedriver"
)

func TestAFailedDependencyStillOrdersLaterWork(t *testing.T) {
	for _, call := range []string{"NewEvent", "Signal", "Await"} {
		t.Run(call, func(t *testing.T) {
			r := newRig(t)
			var x cell
			r.store(r.a, &x, 1)
			r.device.Fail(call, 1)
			_, err := r.b.Submit(r.ops(func() { t.Error("the work ran") }), x.Writing())
			r.equal("error", err, fakedriver.ErrInjected)
			r.store(r.b, &x, 2)
			r.finish(r.b, r.a)
			r.equal("what is left", x.value, 2)
		})
	}
}

func TestAMarkCoversTheOperationsBeforeOneThatFailed(t *testing.T) {
	r := newRig(t)
	ran := 0
	op := r.device.Kernel(func() { ran++ })
	r.device.Fail("Launch", 2)
	work, err := r.a.Submit([]driver.Op{op, op, op})
	r.equal("error", err, fakedriver.ErrInjected)
	r.ok(work.Wait(t.Context()))
	r.equal("launches", ran, 1)
}

func TestDrainWaitsEvenIfItFails(t *testing.T) {
	r := newRig(t)
	var x cell
	r.store(r.a, &x, 1)
	r.device.Fail("WaitFor", 1)
	r.equal("error", r.set.Drain(&x.History), fakedriver.ErrInjected)
	r.equal("value", x.value, 1)
}

// useEverything makes every call of the driver that the package has. It carries on after errors.
func useEverything(ctx context.Context, device *fakedriver.Device, set *queue.Set) error {
	s, err := set.NewStream()
	if err != nil {
		return err
	}
	p, err := set.Pin(2 * driver.MaxUpload)
	if err != nil {
		return err
	}
	addr, data := driver.AddressOf(p.Pages), make([]byte, len(p.Pages))
	_, err = set.Main().Submit([]driver.Op{device.Kernel(func() {})}, p.Writing())
	return errors.Join(
		err,
		s.Upload(addr, &p.History, data[:1]),
		s.Upload(addr, &p.History, data),
		set.Main().Download(ctx, data[:1], addr, &p.History),
		s.Upload(addr, &p.History, data[:1]),
		set.Release(s),
		set.Poll(),
		set.Unpin(p),
		set.Check(ctx),
		set.Trim(),
	)
}

// The device fails the test if anything leaks, or is freed while work uses it.
func TestEachCallOfTheDriverFailsInTurn(t *testing.T) {
	for _, call := range []string{
		"NewStream", "DestroyStream", "Sync", "NewEvent", "DestroyEvent", "IsSignalled", "WaitFor",
		"AllocHost", "FreeHost", "Pin", "Unpin", "Launch", "Copy", "Upload", "Signal", "Await",
	} {
		t.Run(call, func(t *testing.T) {
			// Polling makes any number of calls of IsSignalled.
			for n := 1; call != "IsSignalled" || n < 5; n++ {
				device := fakedriver.New(t)
				device.Fail(call, n)
				set, err := queue.Open(device)
				if err == nil {
					err = useEverything(t.Context(), device, set)
				}
				err = errors.Join(err, set.Close())
				if n > 1 && device.Calls()[call] < n && err == nil {
					return
				}
				if !errors.Is(err, fakedriver.ErrInjected) {
					t.Fatalf("call %d failed, and the caller got %v", n, err)
				}
			}
		})
	}
}
