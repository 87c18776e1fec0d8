package codegen_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
)

// Nothing outside its package knows of the example, whose calls are two launches of two kernels.
func TestANewKindNeedsOnlyItsLineInTheList(t *testing.T) {
	codegen.AddExampleKind(t)
	share := elemwise.Ufunc("share")
	upload := func(dev *elemwise.Device) *elemwise.Array {
		return must(elemwise.FromSlice(dev, []float32{1, 3, 3, 5}, 2, 2))
	}
	want := func(t *testing.T, got *elemwise.Array, elements ...float32) {
		t.Helper()
		if diff := cmp.Diff(elements, must(elemwise.ToSlice[float32](got))); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	byRows := []float32{1. / 4, 3. / 4, 3. / 8, 5. / 8}

	t.Run("calls", func(t *testing.T) {
		x := upload(devicetest.Open(t))
		want(t, must(share.Call(x)), byRows...)
		want(t, must(share.Call(x)), byRows...)
		want(t, must(share.Call(x.Slice("::-1"), elemwise.Axis(0), elemwise.OrderC)), 3./4, 5./8, 1./4, 3./8)
		noError(t, share.Run(x, x))
		want(t, x, byRows...)
		if _, err := share.Call(x, elemwise.Axis(2)); !errors.Is(err, elemwise.ErrShape) {
			t.Errorf("a bad axis gave %v", err)
		}
	})

	t.Run("graph", func(t *testing.T) {
		dev := devicetest.Open(t)
		x, out := upload(dev), must(elemwise.Zeros(dev, dtype.Float32, 2, 2))
		g := must(elemwise.NewGraph(dev, func(r elemwise.Place) error { return share.Run(x, out, elemwise.On(r)) }))
		noError(t, g.Replay(dev))
		want(t, out, byRows...)
	})

	t.Run("explain", func(t *testing.T) {
		e := must(share.Explain(elemwise.Placeholder(dtype.Float64, 300, 10)))
		launches := []elemwise.ExplainedLaunch{{Kernel: 0, Blocks: 2, Threads: 256}, {Kernel: 1, Blocks: 12, Threads: 256}}
		if diff := cmp.Diff(launches, e.Launches); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})

	t.Run("record, warm and bundle", func(t *testing.T) {
		recorded, bundle := filepath.Join(t.TempDir(), "kernels.toml"), filepath.Join(t.TempDir(), "kernels.bundle")
		dev := devicetest.Open(t, elemwise.WithRecord(recorded))
		want(t, must(share.Call(upload(dev))), byRows...)
		config := elemwise.WarmConfig{Device: dev.Info().ID, Bundle: bundle}
		must(must(elemwise.LoadKernelFile(recorded)).Warm(t.Context(), config, elemwise.WithCacheDir(dev.Info().CacheDir)))

		dev = devicetest.Open(t, elemwise.WithBundleFile(bundle), elemwise.WithCacheDir(""))
		want(t, must(share.Call(upload(dev))), byRows...)
		if diff := cmp.Diff(elemwise.CacheStats{BundleHits: 2}, dev.CacheStats()); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}
