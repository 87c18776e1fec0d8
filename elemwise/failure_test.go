package elemwise_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/driver"
)

// useEverything reaches every call of the driver. At the first error it stops, and closes what it has made.
func useEverything(ctx context.Context, d *elemwise.Device) (err error) {
	var made []io.Closer
	defer func() {
		if stop := recover(); stop != nil {
			err = stop.(error)
		}
		for _, c := range slices.Backward(made) {
			err = errors.Join(err, c.Close())
		}
	}()
	check := func(err error) { must(0, err) }
	own := func(c io.Closer) { made = append(made, c) }

	stream := must(d.NewStream())
	own(stream)
	scope := elemwise.NewScope(d)
	own(scope)
	x, pinned := four(scope, 1), must(elemwise.NewPinned[int32](scope, 4))
	start := must(stream.Event())
	doubled := must(checkedDouble.Call(x, elemwise.On(stream), elemwise.Generic()))
	graph := must(elemwise.NewGraph(scope, func(r elemwise.Place) error {
		return errors.Join(checkedDouble.Run(doubled, x, elemwise.On(r), elemwise.Generic()), pinned.CopyFrom(x, elemwise.On(r)))
	}))
	own(graph)
	check(graph.Replay(d))
	if got := must(pinned.Wait(ctx)); !slices.Equal(got, []int32{4, 8, 12, 16}) {
		return fmt.Errorf("the graph gave %v", got)
	}
	must(must(stream.Event()).Since(ctx, start))

	export := must(x.Export(stream))
	own(export)
	borrowed := must(d.WrapStream(export.Stream))
	own(borrowed)
	wrapped := must(elemwise.Wrap(borrowed, export.Memory, nil))
	own(wrapped)
	large := must(elemwise.Zeros(scope, dtype.Int32, 20000, 4))
	check(large.CopyFrom(elemwise.HostView(make([]int32, 80000), large.Shape(), nil)))
	check(large.Slice("-1").CopyFrom(wrapped))
	if got := must(elemwise.ToSlice[int32](large))[79995:]; !slices.Equal(got, []int32{0, 4, 8, 12, 16}) {
		return fmt.Errorf("the copies gave %v", got)
	}
	return errors.Join(large.Close(), d.Trim(), d.Check(ctx), d.Sync(ctx), d.InContext(func() error { return nil }))
}

func TestEachCallOfTheDriverFailsInTurn(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"Launch", "Copy", "Upload", "Zero", "Signal", "Await", "Replay", "Sync", "WaitFor", "IsSignalled", "Elapsed", "Load",
		"CheckMemory", "CheckStream", "InContext", "new memory", "new pages", "new stage", "new stream", "new event", "new graph",
		"free memory", "free pages", "free stage", "free stream", "free event", "free graph", "free device",
	} {
		t.Run(name, func(t *testing.T) {
			n := 1
			for failOnce(t, name, n) {
				n++
			}
			if n == 1 {
				t.Error("nothing makes this call")
			}
		})
	}
}

// failOnce fails the nth call of a name, and reports whether there were that many.
func failOnce(t *testing.T, name string, n int) bool {
	t.Helper()
	f := &failingDriver{doomed: name, countdown: n, held: map[string]int{"device": 1}}
	d, err := elemwise.OpenThrough(func(device driver.Device) driver.Device { f.Device = device; return f })
	if err == nil {
		if err = useEverything(t.Context(), d); err != nil {
			if again := useEverything(t.Context(), d); again != nil {
				t.Errorf("after call %d failed, the device failed again: %v", n, again)
			}
		}
		if stats := d.MemoryStats(); stats.InUse+stats.Leaked != 0 {
			t.Errorf("after call %d failed: %+v", n, stats)
		}
		err = errors.Join(err, d.Close())
	}
	if len(f.held) > 0 {
		t.Errorf("after call %d failed, these were never released: %v", n, f.held)
	}
	if f.countdown > 0 {
		noError(t, err)
		return false
	}
	if !errors.Is(err, errInjected) && (name != "Load" || err != nil) { // cached code that does not load is compiled again
		t.Errorf("call %d failed, and the caller got %v", n, err)
	}
	return true
}

// lostDriver is a GPU whose context has broken, which it says when it is next waited for.
type lostDriver struct{ driver.Device }

func (lostDriver) IsSignalled(driver.Event) (bool, error) { return false, driver.ErrBroken }

func (lostDriver) WaitFor(driver.Event) error { return driver.ErrBroken }

func TestCheckAsksTheDevice(t *testing.T) {
	noError(t, dev.Check(t.Context()))
	d := must(elemwise.OpenThrough(func(device driver.Device) driver.Device { return lostDriver{device} }))
	defer d.Close()
	if err := d.Check(t.Context()); !errors.Is(err, elemwise.ErrBroken) {
		t.Errorf("got %v, want ErrBroken", err)
	}
}

func TestABadAddressBreaksTheGPU(t *testing.T) {
	if dev.Info().ID == "cpu" {
		t.Skip("needs a GPU, since a bad address ends the process on the CPU device")
	}
	if os.Getenv("BREAK_THE_GPU") == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "BREAK_THE_GPU=1")
		if out, _ := child.CombinedOutput(); !strings.Contains(string(out), "--- PASS") { // it then fails to close its device
			t.Errorf("in a process of its own:\n%s", out)
		}
		return
	}
	d, stream := must(elemwise.Open("auto")), must(dev.NewStream())
	wild := elemwise.MustCUDAKernel("uint64 address -> int32 out", "out = *(volatile int*)address;", "")
	out := must(wild.Call(uint64(64), elemwise.On(stream)))
	// The second handle has done nothing wrong, and has to ask.
	for i, err := range []error{out.Wait(t.Context()), dev.Check(t.Context()), d.Check(t.Context()), errorOf(elemwise.Zeros(d, dtype.Bool)), d.Close()} {
		if !errors.Is(err, elemwise.ErrBroken) {
			t.Errorf("call %d: got %v, want ErrBroken", i, err)
		}
	}
}
