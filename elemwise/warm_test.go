package elemwise_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// mixFile has mixKernels, each for one contiguous call.
const mixFile = `
[[kernel]]
name = "mix"
args = "a, b -> out"
body = "out = a*10 + b"
operands = { a = "int8[64]", b = "float16[64]", out = "float16[64]" }

[[kernel]]
name = "mix_in_place"
args = "out, b -> out"
body = "out = out*10 + b"
operands = { out = "float16[64]", b = "float16[64]" }
`

var mixTypes = [3]dtype.Type{dtype.Int8, dtype.Float16, dtype.Float16}

// arch names dev's architecture, so that warming opens no device.
func arch() string {
	if dev.Info().ID == "cpu" {
		return "cpu"
	}
	return dev.Info().Arch
}

func bundleOf(t *testing.T, text []byte, options ...elemwise.DeviceOption) []byte {
	t.Helper()
	config := elemwise.WarmConfig{Archs: []string{arch()}, Bundle: filepath.Join(t.TempDir(), "k.bundle")}
	must(elemwise.MustKernelFile(text).Warm(t.Context(), config, options...))
	return must(os.ReadFile(config.Bundle))
}

// noCompiler returns the options for a device that has nothing but the bundle, if any.
func noCompiler(t *testing.T, bundle []byte) []elemwise.DeviceOption {
	t.Helper()
	t.Setenv("CXX", "false")
	options := []elemwise.DeviceOption{elemwise.WithNVRTC("off"), elemwise.WithCacheDir("")}
	if bundle != nil {
		options = append(options, elemwise.WithBundle(bundle))
	}
	return options
}

func TestABundleRunsEveryLayoutWithNoCompiler(t *testing.T) {
	d := open(t, noCompiler(t, bundleOf(t, []byte(mixFile)))...)
	checkRandomLayouts(t, d, 7, 200, mixTypes, elemwise.OrderK)
	if stats := d.CacheStats(); stats.Compiles != 0 || stats.GenericFallbacks < 100 || stats.GenericFallbacks == 200 {
		t.Errorf("got %+v, want fallbacks for most of 200 calls", stats)
	}

	// The library's own kernels came along.
	x := must(elemwise.Arange(d, dtype.Int8, 0, 6, 1))
	wantElements[int8](t, x.Reshape(2, 3).T(), 0, 3, 1, 4, 2, 5)
	noError(t, x.CopyFrom(x.Slice("::-1")))
	noError(t, x.Slice("::2").CopyFrom(9))
	halves := must(elemwise.Full(d, dtype.Float16, 0.5, 2, 3))
	noError(t, halves.Slice("1").CopyFrom(x.Slice("1::2")))
	wantElements[int8](t, must(halves.T().Convert(dtype.Int8)), 0, 4, 0, 2, 0, 0)
	if got, want := must(elemwise.Arange(d, dtype.Float16, 0, 1000, 0.01)).Slice(":3").String(), "[0.   0.01 0.02]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFixedTypesWarmTheCommonBroadcasts(t *testing.T) {
	bundle := bundleOf(t, []byte("[[kernel]]\nname = 'sub'\nargs = 'int32 a, int32 b -> int32 out'\nbody = 'out = a - b'"))
	sub, d := elemwise.MustKernelFile(bundle).MustKernel("sub"), open(t, noCompiler(t, bundle)...)
	operands := func(value int32) []any {
		full := func(shape ...int) any { return must(elemwise.Full(d, dtype.Int32, value, shape...)) }
		return []any{full(3, 8), int(value), full(8), full(3, 1)}
	}
	a, b := operands(5), operands(2)
	for _, pair := range [][2]int{{0, 0}, {0, 1}, {0, 2}, {0, 3}, {1, 0}, {2, 0}, {3, 0}, {2, 3}, {3, 2}} {
		if got := must(elemwise.ToSlice[int32](must(sub.Call(a[pair[0]], b[pair[1]])))); len(got) != 24 || got[23] != 3 {
			t.Errorf("operands %v gave %v, want 24 threes", pair, got)
		}
	}
	wantStats(t, d, elemwise.CacheStats{BundleHits: 1 + 9, MemoryHits: 5})
}

func TestScalarsAndArraysMaySwapPlaces(t *testing.T) {
	bundle := bundleOf(t, []byte(`
[[kernel]]
name = "less"
body = "out = a < b"
operands = { a = "int8[64]", b = "int8[64]" }

[[kernel]]
name = "axpy"
args = "T a, T x, T y -> T out"
body = "out = a*x + y"
operands = { a = 2.5, x = "float16[64]", y = "float16[64]" }`))
	file, d := elemwise.MustKernelFile(bundle), open(t, noCompiler(t, bundle)...)
	less, x := file.MustKernel("less"), must(elemwise.FromSlice(d, []int8{1, 2, 3}))
	for _, args := range [][]any{{x, 3}, {x, 2.5}, {x, int8(3)}, {1, x.Slice("::-1")}} {
		wantElements(t, must(less.Call(args...)), true, true, false)
	}
	h := must(x.Convert(dtype.Float16))
	for _, c := range []struct {
		args []any
		want string
	}{{[]any{h, h, h}, "[ 2.  6. 12.]"}, {[]any{2, h, 0.5}, "[2.5 4.5 6.5]"}, {[]any{dtype.NewF16(2), h, h}, "[3. 6. 9.]"}} {
		if got := must(file.MustKernel("axpy").Call(c.args...)).String(); got != c.want {
			t.Errorf("%v: got %s, want %s", c.args, got, c.want)
		}
	}
}

func TestScalarsThatGiveSizesMayBeArrays(t *testing.T) {
	bundle := bundleOf(t, []byte(`
[[kernel]]
name = "declared"
args = "int64 x[n], int32 k -> y[m]"
body = "y = x[:k]"

[[kernel]]
name = "weak"
args = "x[n], k -> y[m]"
body = "y = x[:k]"
operands = { x = "int64[8]", k = 3 }`))
	file, d := elemwise.MustKernelFile(bundle), open(t, noCompiler(t, bundle)...)
	x := must(elemwise.FromSlice(d, []int64{1, 2, 3}))
	for name, spellings := range map[string][]any{
		"declared": {2, int8(2), int32(2), []int32{2}},
		"weak":     {2, int64(2), []int64{2}},
	} {
		for _, k := range spellings {
			wantElements[int64](t, must(file.MustKernel(name).Call(x, k, elemwise.Dim("m", 2))), 1, 2)
		}
	}
}

func TestTheErrorGivesTheEntryToAdd(t *testing.T) {
	k := elemwise.MustKernel("", "t = a*k # it's \"text\"\nout = t + 1")
	var entry string
	t.Run("unwarmed", func(t *testing.T) {
		d := open(t, noCompiler(t, nil)...)
		_, err := k.Call(must(elemwise.FromSlice(d, []int16{1, 2, 3})).Slice("::-2"), 7)
		if !errors.Is(err, elemwise.ErrNotWarmed) {
			t.Fatalf("got %v, want ErrNotWarmed", err)
		}
		_, entry, _ = strings.Cut(err.Error(), "\n\n")
		wantStats(t, d, elemwise.CacheStats{})
	})
	d := open(t, noCompiler(t, bundleOf(t, []byte(entry)))...)
	wantElements[int16](t, must(k.Call(must(elemwise.FromSlice(d, []int16{1, 2, 3})).Slice("::-2"), 7)), 22, 8)
	wantStats(t, d, elemwise.CacheStats{BundleHits: 1})
}

func TestARecordedProgramNeedsNoFallback(t *testing.T) {
	program := func(d *elemwise.Device) {
		checkRandomLayouts(t, d, 2, fixture.SampleSize(12, 3), mixTypes, elemwise.OrderK)
		x := must(elemwise.Arange(d, dtype.Int8, 0, 4, 1)).Reshape(2, 2)
		wantElements[int8](t, must(mixKernels[0].Call(x, int8(1), elemwise.OrderF)), 1, 11, 21, 31)
		wantElements[int8](t, must(mixKernels[0].Call([]int8{1, 2}, 3, elemwise.On(d))), 13, 23)
		noError(t, mixKernels[1].Run(x, x.T()))
		wantElements[int8](t, x, 0, 12, 21, 33)
	}
	path := filepath.Join(t.TempDir(), "recorded.toml")
	program(open(t, elemwise.WithRecord(path)))
	recorded := must(os.ReadFile(path))
	program(open(t, elemwise.WithRecord(path)))
	if diff := cmp.Diff(string(recorded), string(must(os.ReadFile(path)))); diff != "" {
		t.Errorf("a second run changed the file (-first +second):\n%s", diff)
	}

	d := open(t, noCompiler(t, bundleOf(t, recorded))...)
	program(d)
	if stats := d.CacheStats(); stats.GenericFallbacks != 0 || int(stats.BundleHits) != bytes.Count(recorded, []byte("[[kernel]]")) {
		t.Errorf("got %+v, want a bundle hit for each entry of\n%s", stats, recorded)
	}
}

func TestAFailureToRecordWaitsForClose(t *testing.T) {
	dir := t.TempDir()
	d := must(elemwise.Open("auto", elemwise.WithRecord(filepath.Join(dir, "k.toml"))))
	noError(t, os.RemoveAll(dir))
	wantElements[int32](t, must(callOn(d, triple, 4)), 12)
	if err := d.Close(); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v, want the missing folder", err)
	}
}

func TestCountsAndEvents(t *testing.T) {
	var logged strings.Builder
	logger := elemwise.WithLogger(slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{
		Level: slog.LevelDebug,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey || a.Key == "took" || a.Key == "target" {
				return slog.Attr{}
			}
			return a
		},
	})))
	folder := elemwise.WithCacheDir(t.TempDir())
	k := elemwise.MustKernelFile([]byte("[[kernel]]\nname = 'triple'\nbody = 'out = a*3'")).MustKernel("triple")
	run := func(d *elemwise.Device, view string, options ...any) {
		x, out := must(elemwise.FromSlice(d, []int32{1, 2, 3, 4})).Slice(view), must(elemwise.Empty(d, dtype.Int32, 2))
		for range 2 {
			noError(t, k.Run(append(options, x, out)...))
		}
	}

	first := open(t, folder, logger)
	run(first, ":2")
	run(first, ":2", elemwise.Generic())
	wantStats(t, first, elemwise.CacheStats{Compiles: 2, MemoryHits: 2})
	second := open(t, append(noCompiler(t, nil), folder, logger)...)
	run(second, "::2")
	run(second, ":2")
	wantStats(t, second, elemwise.CacheStats{DiskHits: 2, MemoryHits: 2, GenericFallbacks: 2})

	const want = `level=INFO msg=compiled kernel=triple variant="int32 flat,flat"
level=DEBUG msg="memory hit" kernel=triple variant="int32 flat,flat"
level=INFO msg=compiled kernel=triple variant="int32 generic"
level=DEBUG msg="memory hit" kernel=triple variant="int32 generic"
level=DEBUG msg="disk hit" kernel=triple variant="int32 generic"
level=WARN msg="generic fallback" kernel=triple variant="int32 strided,flat"
level=DEBUG msg="memory hit" kernel=triple variant="int32 generic"
level=DEBUG msg="generic fallback" kernel=triple variant="int32 strided,flat"
level=DEBUG msg="disk hit" kernel=triple variant="int32 flat,flat"
level=DEBUG msg="memory hit" kernel=triple variant="int32 flat,flat"
`
	if diff := cmp.Diff(want, logged.String()); diff != "" {
		t.Errorf("events (-want +got):\n%s", diff)
	}
}

// rewrite changes each entry of a cache, and keeps it sound.
func rewrite(t *testing.T, dir string, change func(*cache.Entry)) {
	t.Helper()
	folder := cache.Open(dir, 1<<30)
	for _, info := range must(folder.List()) {
		e := must(folder.Find(info.ID))
		change(&e)
		noError(t, folder.Put(e))
	}
}

func TestCodeThatDoesNotLoadIsRebuilt(t *testing.T) {
	dir := t.TempDir()
	must(callOn(open(t, elemwise.WithCacheDir(dir)), triple, 4))
	rewrite(t, dir, func(e *cache.Entry) { e.Code = []byte("from another machine") })
	for _, want := range []elemwise.CacheStats{{Compiles: 1}, {DiskHits: 1}} {
		d := open(t, elemwise.WithCacheDir(dir))
		wantElements[int32](t, must(callOn(d, triple, 4)), 12)
		wantStats(t, d, want)
	}
}

const tripleFile = "[[kernel]]\nname = 'k'\nargs = 'int32 a -> out'\nbody = 'out = a*3'\n"

func TestABundleOwesNothingToTheCachesHistory(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out warming into an empty cache")
	}
	dir := t.TempDir()
	first := bundleOf(t, []byte(tripleFile), elemwise.WithCacheDir(dir))
	rewrite(t, dir, func(e *cache.Entry) { e.Compiler, e.Code = "an older compiler", []byte("its code") })
	if !bytes.Equal(first, bundleOf(t, []byte(tripleFile), elemwise.WithCacheDir(dir))) {
		t.Error("the second bundle differs")
	}
}

func TestWarmStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	config := elemwise.WarmConfig{Archs: []string{arch()}, Bundle: filepath.Join(t.TempDir(), "k.bundle")}
	report, err := elemwise.MustKernelFile([]byte(tripleFile)).Warm(ctx, config, elemwise.WithCacheDir(""))
	if _, statErr := os.Stat(config.Bundle); !errors.Is(err, context.Canceled) || report.Compiled > 0 || statErr == nil {
		t.Errorf("got %+v and error %v, want nothing compiled and no bundle", report, err)
	}
}

func TestKernelFileErrors(t *testing.T) {
	f := elemwise.MustKernelFile([]byte(tripleFile + "[[kernel]]\nname = 'bad'\nbody = '''\nt = a\nout = t +* 2'''"))
	wantElements[int32](t, must(callOn(dev, f.MustKernel("k"), 4)), 12)
	wantError(t, errorOf(f.Kernel("kk")), elemwise.ErrArgs, `kernel file has no kernel named "kk" (it has k, bad)`)
	_, err := f.Kernel("bad")
	if _, ok := errors.AsType[*elemwise.KernelError](err); !ok || !strings.HasPrefix(fmt.Sprint(err), `kernel file:9: kernel "bad": body:2:10: `) {
		t.Errorf("got %v, want the place in the file and in the body", err)
	}

	const unmade = "the kernel file is not one that LoadKernelFile or ParseKernelFile returned"
	wantError(t, errorOf(new(elemwise.KernelFile).Kernel("k")), elemwise.ErrArgs, unmade)
	wantError(t, errorOf((*elemwise.KernelFile)(nil).Warm(t.Context(), elemwise.WarmConfig{})), elemwise.ErrArgs, unmade)
}

func TestOptionsWinOverSettings(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing", "file")
	for name, option := range map[string]elemwise.DeviceOption{
		"GPUELEM_CACHE_SIZE": elemwise.WithCacheSize(1 << 20),
		"GPUELEM_BUNDLE":     elemwise.WithBundleFile(""),
		"GPUELEM_RECORD":     elemwise.WithRecord(""),
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, missing)
			if _, err := elemwise.Open("auto"); err == nil || !strings.Contains(err.Error(), missing[:20]) {
				t.Errorf("got %v, want an error that shows the setting", err)
			}
			open(t, option)
		})
	}
	wantError(t, errorOf(elemwise.Open("auto", elemwise.WithBundle(nil))), cache.ErrDamaged,
		"bundle (embedded): damaged: it is empty; get a whole copy, or build it again with `gpuelem warm`")
}
