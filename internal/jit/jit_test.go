package jit_test

import (
	"errors"
	"io"
	"log/slog"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/jit"
	"github.com/gpuelem/gpuelem/internal/testing/tracedriver"
)

type kernel struct{}

func (kernel) Name() string                     { return "kernel" }
func (kernel) Describe() string                 { return "float32 flat" }
func (kernel) FastMath(string) bool             { return false }
func (kernel) IsGeneric() bool                  { return false }
func (kernel) Locate(err error, _ string) error { return err }

type noCompiler struct{ tracedriver.Compiler }

func (noCompiler) Compile(string, bool) (driver.Image, error) {
	return driver.Image{}, driver.NoCompilerError{Err: errors.New("there is no compiler")}
}

type (
	id      = jit.ID[string, string]
	modules = jit.Modules[string, string]
)

// open returns the modules of a new device, with the programs "a" and "b" retained.
func open(compiler driver.Compiler, folder *cache.Folder) (*modules, *jit.CodeCache, *tracedriver.Device) {
	device := tracedriver.New(io.Discard)
	codeCache := &jit.CodeCache{Compiler: compiler, Folder: folder, Log: slog.New(slog.DiscardHandler)}
	m := jit.NewModules[string, string](codeCache, func(code []byte) (driver.Function, error) {
		return device.Load(code, "")
	})
	m.Retain("a")
	m.Retain("b")
	return m, codeCache, device
}

func load(t *testing.T, m *modules, variant id, text string) driver.Function {
	t.Helper()
	f, err := m.Load(variant, jit.Source{Kernel: kernel{}, Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func check[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestProgramsShareAModuleUntilAllAreReleased(t *testing.T) {
	m, codeCache, device := open(tracedriver.Compiler{}, nil)
	m.Retain("b")
	shared := load(t, m, id{Program: "a", Variant: "flat"}, "shared")
	own := load(t, m, id{Program: "a", Variant: "rows"}, "own")
	check(t, "b's function", shared, load(t, m, id{Program: "b", Variant: "flat"}, "shared"))
	check(t, "loaded", []string{"shared", "own"}, device.Sources)
	check(t, "counts", jit.Stats{Compiles: 2, MemoryHits: 1}, codeCache.Stats())

	check(t, "unused without a", []driver.Function{own}, m.Release("a"))
	check(t, "unused with b retained once more", nil, m.Release("b"))
	check(t, "unused without b", []driver.Function{shared}, m.Release("b"))
}

func TestWithNoCompilerOnlyCachedCodeLoads(t *testing.T) {
	folder := cache.Open(t.TempDir(), 1<<20)
	warmed, missing := id{Program: "a", Variant: "flat"}, id{Program: "a", Variant: "rows"}
	m, _, _ := open(tracedriver.Compiler{}, folder)
	load(t, m, warmed, "warmed")

	m, codeCache, device := open(noCompiler{}, folder)
	load(t, m, warmed, "warmed")
	if _, err := m.Load(missing, jit.Source{Kernel: kernel{}, Text: "missing"}); !jit.IsNoCompiler(err) {
		t.Errorf("Load of a source that is not cached: %v", err)
	}
	m.NoteFallback(missing, kernel{})
	if _, isKnown, err := m.Lookup(missing, kernel{}); !isKnown || !jit.IsNoCompiler(err) {
		t.Errorf("Lookup after a fallback: known %t, error %v", isKnown, err)
	}
	check(t, "loaded", []string{"warmed"}, device.Sources)
	check(t, "counts", jit.Stats{DiskHits: 1, GenericFallbacks: 1}, codeCache.Stats())
}
