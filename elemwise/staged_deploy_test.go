package elemwise_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// recordedBundle records the first call of each case, and warms that.
func recordedBundle(t *testing.T, cases ...stagedCase) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kernels.toml")
	d := open(t, elemwise.WithRecord(path))
	for _, c := range cases {
		wantElements(t, must(c.kernel.Call(c.Calls[0].input(d))), c.Calls[0].Want...)
	}
	return bundleOf(t, must(os.ReadFile(path)))
}

// The second call of "either" takes the branch that the recorded one did not.
func TestStagedBodiesRunFromABundle(t *testing.T) {
	var cases []stagedCase
	for _, name := range fixture.Sample(1, []string{"until", "counted", "either", "gather"}) {
		cases = append(cases, staged(t, name))
	}
	d := open(t, noCompiler(t, recordedBundle(t, cases...))...)
	for _, c := range cases {
		for _, call := range c.Calls[:2] {
			wantElements(t, must(c.kernel.Call(call.input(d))), call.Want...)
		}
	}
	if stats := d.CacheStats(); stats.GenericFallbacks > 0 {
		t.Errorf("got %+v, want no fallback for the recorded shape", stats)
	}

	for _, c := range cases {
		call := c.Calls[2]
		turned := must(elemwise.Empty(d, dtype.Int64, call.Shape[1], call.Shape[0])).T().Slice("::-1")
		noError(t, turned.CopyFrom(call.input(d)))
		before := d.CacheStats().GenericFallbacks
		for _, x := range []*elemwise.Array{call.input(d), turned, turned} {
			wantElements(t, must(c.kernel.Call(x)), call.Want...)
		}
		if stats := d.CacheStats(); stats.Compiles > 0 || stats.GenericFallbacks == before {
			t.Errorf("got %+v, want fallbacks and no compile", stats)
		}
		if strings.Contains(c.Body, "picked") {
			noError(t, turned.Slice("7, 9").CopyFrom(1000))
			wantCaret(t, must(c.kernel.Call(turned)).Wait(t.Context()), elemwise.ErrFault, 2, "1005")
		}
	}
}

func TestStagesCountEachLaunchAndShareOneEntry(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "kernels.toml")
	c, d := staged(t, "counted"), open(t, elemwise.WithRecord(path))
	x := c.Calls[0].input(d)
	e := must(c.kernel.Explain(x))
	must(c.kernel.Call(x))
	stats := d.CacheStats()
	loads := int(stats.Compiles + stats.DiskHits)
	// Launches of one kernel in a row look for it once.
	sameKernel := func(a, b elemwise.ExplainedLaunch) bool { return a.Kernel == b.Kernel }
	lookups := slices.CompactFunc(slices.Clone(e.Launches), sameKernel)
	if loads != len(e.Kernels) || loads+int(stats.MemoryHits) != len(lookups) {
		t.Errorf("got %+v for %d launches of %d kernels", stats, len(e.Launches), len(e.Kernels))
	}
	if text := string(must(os.ReadFile(path))); strings.Count(text, "[[kernel]]") != 1 {
		t.Errorf("want one entry, and got:\n%s", text)
	}
}

// Only the last stage sees the output's layout.
func TestALaterPartFallsBackByItself(t *testing.T) {
	c := staged(t, "until")
	d := open(t, noCompiler(t, recordedBundle(t, c))...)
	call := c.Calls[0]
	out := must(elemwise.Empty(d, dtype.Int64, 3*call.Shape[1])).Slice("::-3")
	noError(t, c.kernel.Run(call.input(d), out))
	if stats := d.CacheStats(); stats.GenericFallbacks != 1 {
		t.Errorf("got %+v, want one fallback", stats)
	}
	wantElements(t, out, call.Want...)
}

func TestAGraphKeepsAStagedCallsMemory(t *testing.T) {
	t.Parallel()
	for _, name := range fixture.Sample(1, []string{"gather", "counted"}) {
		for _, options := range [][]any{nil, {elemwise.Generic()}} {
			c, d := staged(t, name), open(t)
			x, out := c.Calls[0].input(d), must(elemwise.Empty(d, dtype.Int64, c.Calls[0].Shape[1]))
			before := d.MemoryStats().InUse
			g := must(elemwise.NewGraph(d, func(r elemwise.Place) error {
				return c.kernel.Run(append(options, x, out, elemwise.On(r))...)
			}))
			scratch := must(c.kernel.Explain(append(options, x)...)).ScratchBytes
			if held := d.MemoryStats().InUse - before; held < scratch || scratch == 0 {
				t.Errorf("the graph holds %d bytes, and its call needs %d", held, scratch)
			}
			runtime.GC()
			noError(t, d.Trim())
			for _, call := range slices.Backward(c.Calls[:2]) {
				noError(t, errors.Join(x.CopyFrom(call.values()), g.Replay(d)))
				wantElements(t, out, call.Want...)
			}
			if name == "gather" {
				noError(t, errors.Join(x.Slice("7, 9").CopyFrom(1000), g.Replay(d)))
				wantCaret(t, out.Wait(t.Context()), elemwise.ErrFault, 2, "1005")
			}
			noError(t, g.Close())
			wantInUse(t, d, before)
		}
	}
}

func TestAGraphRefusesWhatItCannotHold(t *testing.T) {
	t.Parallel()
	d := open(t)
	until, counted := staged(t, "until"), staged(t, "counted")
	x := until.Calls[0].input(d)
	before := d.MemoryStats().InUse
	record := func(k *elemwise.Kernel) error {
		return errorOf(elemwise.NewGraph(d, func(r elemwise.Place) error { return errorOf(k.Call(x, elemwise.On(r))) }))
	}
	for _, c := range []stagedCase{until, staged(t, "either")} {
		wantCaret(t, record(c.kernel), elemwise.ErrArgs, 2, "a fixed count of iterations", "name both results")
	}
	if !testing.Short() {
		endless := elemwise.MustKernel(stagedSignature, strings.Replace(counted.Body, "range 6", "range 1000000000", 1))
		if err := record(endless); !errors.Is(err, elemwise.ErrArgs) || !strings.Contains(err.Error(), "262144 launches") {
			t.Errorf("got %v, want the limit on launches", err)
		}
	}
	wantInUse(t, d, before)
}

func TestLoopsOfUnknownLengthArePlannedInParts(t *testing.T) {
	t.Parallel()
	for _, loop := range []string{
		"for i := range k { for j := range i { %s } }",
		"for i := range k { for j := range k { %s } }",
		"for k > 0 { %s }",
	} {
		body := "y = x; " + fmt.Sprintf(loop, "y = roll(y, 1) + x") + "; out = y"
		k := elemwise.MustKernel("x[n], k -> out[n]", body)
		if !must(k.Explain(elemwise.Placeholder(dtype.Float32, 1<<20), 1_000_000)).IsCut {
			t.Errorf("%s: the dry run followed it to its end", body)
		}
	}
}

func TestExplainReachesTheStagesAfterAVeryLongLoop(t *testing.T) {
	t.Parallel()
	c := staged(t, "counted")
	explain := func(loop string) *elemwise.Explanation {
		k := elemwise.MustKernel(stagedSignature, strings.Replace(c.Body, "range 6", loop, 1))
		return must(k.Explain(c.Calls[0].placeholder()))
	}
	short, long := explain("range 100"), explain("range 1000000000")
	if short.IsCut || !long.IsCut {
		t.Errorf("IsCut is %v for the short loop, and %v for the long one", short.IsCut, long.IsCut)
	}
	if diff := cmp.Diff(short.Stages, long.Stages, cmpopts.IgnoreFields(elemwise.ExplainedStage{}, "Runs")); diff != "" {
		t.Errorf("stages (-short +long):\n%s", diff)
	}
}
