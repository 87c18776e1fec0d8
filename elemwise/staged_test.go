package elemwise_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

const stagedSignature = "int64 x[m,n] -> int64 out[n]"

// stagedCase is a body of testdata/staged.py. Its first two calls have the same shape.
type stagedCase struct {
	Body   string
	Calls  []stagedCall
	kernel *elemwise.Kernel
}

type stagedCall struct {
	Shape []int
	Seed  int
	Want  []int64
}

// staged returns a case, and fails if its first call is not in stages.
func staged(t *testing.T, name string) stagedCase {
	t.Helper()
	c := fixture.LoadFile[map[string]stagedCase](t, "testdata/staged.json.gz")[name]
	c.kernel = elemwise.MustKernel(stagedSignature, c.Body)
	if e := must(c.kernel.Explain(c.Calls[0].placeholder())); len(e.Stages) < 2 {
		t.Fatalf("%s has %d stages", name, len(e.Stages))
	}
	return c
}

func (c stagedCall) placeholder() *elemwise.Array {
	return elemwise.Placeholder(dtype.Int64, c.Shape...)
}

// values is the script's pattern.
func (c stagedCall) values() (x []int64) {
	for i := range c.Shape[0] {
		for j := range c.Shape[1] {
			x = append(x, int64((i*i*7+j*j*13+i*j*(c.Seed+1))%101%11-5+c.Seed%2))
		}
	}
	return x
}

func (c stagedCall) input(on elemwise.Place) *elemwise.Array {
	return must(elemwise.FromSlice(on, c.values(), c.Shape...))
}

// wantCaret checks an error's kind, and the line of the body that it points at.
func wantCaret(t *testing.T, err, kind error, line int, parts ...string) {
	t.Helper()
	at, ok := errors.AsType[*elemwise.KernelError](err)
	if !ok || !errors.Is(err, kind) || at.Line != line {
		t.Fatalf("got %v\nwant %q on line %d", err, kind, line)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}

func wantInUse(t *testing.T, d *elemwise.Device, bytes int) {
	t.Helper()
	if stats := d.MemoryStats(); stats.InUse != bytes || stats.Leaked != 0 {
		t.Errorf("got %+v, want %d bytes in use", stats, bytes)
	}
}

// The second call has other addresses, so it moves the first one's plan, or plans again.
func TestStagedCallsMatchNumPy(t *testing.T) {
	t.Parallel()
	for _, name := range fixture.Sample(2, []string{"until", "chain", "counted", "either", "gather"}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, d := staged(t, name), open(t)
			scope := elemwise.NewScope(d)
			for _, options := range [][]any{nil, {elemwise.Generic()}} {
				for _, call := range c.Calls[:2] {
					out := must(c.kernel.Call(append(options, call.input(scope))...))
					wantElements(t, out, call.Want...)
				}
			}
			noError(t, scope.Close())
			wantInUse(t, d, 0)
		})
	}
}

func TestStagedCallsFromManyGoroutines(t *testing.T) {
	t.Parallel()
	d := open(t)
	cases := []stagedCase{staged(t, "chain"), staged(t, "until")}
	var all sync.WaitGroup
	for i := range 12 {
		all.Go(func() {
			var place elemwise.Place = d
			if i%3 > 0 {
				place = newStream(t, d)
			}
			scope := elemwise.NewScope(place)
			for round := range 4 {
				c := cases[(i+round/2)%2]
				call := c.Calls[round%2]
				wantElements(t, must(c.kernel.Call(call.input(scope))), call.Want...)
			}
			noError(t, scope.Close())
		})
	}
	all.Wait()
	wantInUse(t, d, 0)
}

// The first call has not run when the second, on another stream, asks the pool for the same sizes.
func TestTemporariesAreNotSharedWithUnfinishedWork(t *testing.T) {
	c, d := staged(t, "chain"), open(t)
	held, free := newStream(t, d), newStream(t, d)
	first, second := c.Calls[0].input(held), c.Calls[1].input(free)
	wantElements(t, must(c.kernel.Call(second)), c.Calls[1].Want...)

	release := newGate(t, d).hold(t, held)
	late := must(c.kernel.Call(first))
	wantElements(t, must(c.kernel.Call(second)), c.Calls[1].Want...)
	wantBlocked(t, late.Wait)
	release()
	wantElements(t, late, c.Calls[0].Want...)
}

func TestAStagedCallMayWriteOverItsInput(t *testing.T) {
	t.Parallel()
	for _, name := range fixture.Sample(1, []string{"chain", "until"}) {
		c := staged(t, name)
		call := c.Calls[0]
		x := call.input(dev)
		noError(t, c.kernel.Run(x, x.Slice("3")))
		wantElements(t, x.Slice("3"), call.Want...)

		inPlace := elemwise.MustKernel("int64 x[m,n] -> x[m,n]", strings.Replace(c.Body, "out =", "x[3] =", 1))
		x = call.input(dev)
		noError(t, inPlace.Run(x))
		want := call.values()
		copy(want[3*call.Shape[1]:], call.Want)
		wantElements(t, x, want...)
	}
}

func TestAFaultInAMiddleStageReachesTheOutput(t *testing.T) {
	t.Parallel()
	c := staged(t, "gather")
	call := c.Calls[0]
	x, out := call.input(dev), must(elemwise.Empty(dev, dtype.Int64, call.Shape[1]))
	noError(t, x.Slice("7, 9").CopyFrom(1000))
	noError(t, c.kernel.Run(x, out))
	wantCaret(t, out.Wait(t.Context()), elemwise.ErrFault, 2, "1005")
	noError(t, c.kernel.Run(call.input(dev), out))
	wantElements(t, out, call.Want...)
}

func TestACallThatWaitsReturnsTheFaultsSoFar(t *testing.T) {
	t.Parallel()
	c, d := staged(t, "until"), open(t)
	call := c.Calls[0]
	x := call.input(d)
	before := d.MemoryStats().InUse
	endless := strings.Replace(c.Body, "v = v // 2 + u % 3", "v = v + v[u]", 1)
	wantCaret(t, errorOf(elemwise.MustKernel(stagedSignature, endless).Call(x)), elemwise.ErrFault, 5)
	wantInUse(t, d, before)

	tainted := must(elemwise.MustKernel("", "assert(a < 5); out = a").Call(x))
	wantCaret(t, errorOf(c.kernel.Call(tainted)), elemwise.ErrFault, 1, "assert(a < 5)")
	wantElements(t, must(c.kernel.Call(x)), call.Want...)
}

func TestALongLoopRunsInParts(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out thousands of launches")
	}
	t.Parallel()
	c := staged(t, "long")
	call := c.Calls[0]
	x := call.input(dev)
	wantElements(t, must(c.kernel.Call(x)), call.Want...)

	var out *elemwise.Array
	g := must(elemwise.NewGraph(dev, func(r elemwise.Place) (err error) {
		out, err = c.kernel.Call(x, elemwise.On(r))
		return err
	}))
	noError(t, errors.Join(g.Replay(dev), g.Close()))
	wantElements(t, out, call.Want...)

	// Only the first part faults, and each read reports it.
	early := strings.Replace(c.Body, "v = x[:8]", "v = x[:8]; assert(max(v) < 0)", 1)
	out = must(elemwise.MustKernel(stagedSignature, early).Call(x))
	for range 2 {
		wantCaret(t, out.Wait(t.Context()), elemwise.ErrFault, 1)
	}
}

func TestClosingItsScopeEndsAnEndlessLoop(t *testing.T) {
	t.Parallel()
	c, d := staged(t, "until"), open(t)
	k := elemwise.MustKernel(stagedSignature, strings.Replace(c.Body, "> 40", "> -40", 1))
	scope := elemwise.NewScope(d)
	x := c.Calls[0].input(scope)
	ended := make(chan error)
	go func() { ended <- errorOf(k.Call(x)) }()
	for d.CacheStats().MemoryHits < 10 {
		select {
		case err := <-ended:
			t.Fatalf("the loop ended with %v", err)
		case <-time.After(time.Millisecond):
		}
	}
	noError(t, scope.Close())
	if err := <-ended; !errors.Is(err, elemwise.ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}
	wantInUse(t, d, 0)
}

// smoothing stores an array of x's size in each iteration.
const smoothing = "v = x\nfor i := range %d {\n  v = (v + v[::-1] + v[:, ::-1]) %% 7\n}\nout = sum(v, axis=0)"

func TestTemporariesCountTowardTheMemoryLimit(t *testing.T) {
	t.Parallel()
	call := staged(t, "chain").Calls[0]
	size := 8 * call.Shape[0] * call.Shape[1]
	k := elemwise.MustKernel(stagedSignature, fmt.Sprintf(smoothing, 30))

	tight := open(t, elemwise.WithMemoryLimit(size*5/2))
	x, out := call.input(tight), must(elemwise.FromSlice(tight, call.Want))
	before := tight.MemoryStats().InUse
	for range 2 {
		err := k.Run(x, out)
		wantCaret(t, err, elemwise.ErrOutOfMemory, 3, fmt.Sprint(size, " bytes"))
		wantInUse(t, tight, before)
		wantElements(t, out, call.Want...)
	}

	roomy := open(t, elemwise.WithMemoryLimit(size*9/2))
	noError(t, must(k.Call(call.input(roomy))).Wait(t.Context()))
}

func TestAHugeTemporaryIsRefusedBeforeAnyCompile(t *testing.T) {
	t.Parallel()
	d := open(t)
	k := elemwise.MustKernel(stagedSignature, fmt.Sprintf(smoothing, 30))
	one := must(elemwise.FromSlice(d, []int64{1}, 1, 1))
	for _, rows := range []int{1 << 34, 1 << 46} {
		wantCaret(t, errorOf(k.Call(one.BroadcastTo(rows, 512))), elemwise.ErrOutOfMemory, 3)
	}
	outer := elemwise.MustKernel("x[n] -> out", "d = outer(x, x)\nfor range 40 { d = d - d.T }\nout = sum(d)")
	wantCaret(t, errorOf(outer.Call(one.BroadcastTo(1, 1<<24))), elemwise.ErrOutOfMemory, 1)
	wantStats(t, d, elemwise.CacheStats{})
}
