package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/nvrtc"
)

// programs are what the scripts can exec.
var programs = map[string]func(){"gpuelem": main}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// inherited are the settings that choose a device and find its compiler.
var inherited = []string{
	"GPUELEM_NVRTC", "CXX", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX",
	"CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH",
}

// slowScripts compile the most, and cannot use the kept cache.
var slowScripts = []string{"bundle_archs", "cache", "cache_faults", "cxx", "info_gpu"}

func TestScripts(t *testing.T) {
	cacheDir := devicetest.CacheDir(t) // a script that is about the cache or warming sets an empty one
	// The scripts get the device by name, since a bundle is not built for a CPU that auto fell back to.
	dev, err := elemwise.Open("auto")
	fixture.NoError(t, err)
	device := dev.Info().ID
	fixture.NoError(t, dev.Close())

	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			if testing.Short() && slices.Contains(slowScripts, strings.TrimPrefix(filepath.Base(env.WorkDir), "script-")) {
				env.T().Skip("-short leaves out the scripts that compile the most")
			}
			for _, name := range inherited {
				if value, ok := os.LookupEnv(name); ok {
					env.Setenv(name, value)
				}
			}
			env.Setenv("GPUELEM_DEVICE", device)
			env.Setenv("GPUELEM_CACHE_DIR", cacheDir)
			checkout, err := filepath.Abs("../..")
			env.Setenv("CHECKOUT", checkout)
			return err
		},
		Condition: condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "reports": reports, "files": files, "spoil": spoil, "release": release,
		},
	})
}

// condition adds [nvrtc], for a library that loads, and [gorgonia], for the build tag.
func condition(name string) (bool, error) {
	switch name {
	case "nvrtc":
		_, err := nvrtc.Open(nvrtc.Config{})
		if setting := os.Getenv("GPUELEM_NVRTC"); setting != "" && setting != "off" {
			return true, err // one that is asked for by name must load
		}
		return err == nil, nil
	case "gorgonia":
		info, ok := debug.ReadBuildInfo()
		return ok && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
			return s.Key == "-tags" && strings.Contains(s.Value, name)
		}), nil
	}
	return false, fmt.Errorf("unknown condition %q", name)
}

// reports STATUS PROGRAM ARG... runs a program that must fail with that status.
func reports(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// exits is reports for a program that must also print no result.
func exits(ts *testscript.TestScript, neg bool, args []string) {
	reports(ts, neg, args)
	if ts.ReadFile("stdout") != "" || strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("the failure came with a result or a stack trace")
	}
}

// files PATH prints the name and size of each file at or below PATH.
func files(ts *testscript.TestScript, _ bool, args []string) {
	out := ts.Stdout()
	eachFile(ts, args[0], func(path string, size int64) { fmt.Fprintln(out, filepath.Base(path), size) })
}

// spoil cut|flip|empty|foreign PATH damages each file at or below PATH.
func spoil(ts *testscript.TestScript, _ bool, args []string) {
	eachFile(ts, args[1], func(path string, size int64) {
		data := []byte(ts.ReadFile(path))
		data[size/2] ^= 1
		spoilt := map[string][]byte{"cut": data[:size/2], "flip": data, "empty": nil, "foreign": []byte("<html>Not found</html>")}
		ts.Check(os.WriteFile(path, spoilt[args[0]], 0o600))
	})
}

// release DIR OLD NEW makes DIR/gpuelem another release, whose templates have NEW
// in the place of OLD, which is as long.
func release(ts *testscript.TestScript, _ bool, args []string) {
	self, err := os.Executable()
	ts.Check(err)
	binary := ts.ReadFile(self)
	if !strings.Contains(binary, args[1]) || len(args[1]) != len(args[2]) {
		ts.Fatalf("cannot put %q in the place of %q", args[2], args[1])
	}
	// No other script may fork meanwhile, or its child would keep the file busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o700))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+"/gpuelem"), []byte(strings.ReplaceAll(binary, args[1], args[2])), 0o700))
}

func eachFile(ts *testscript.TestScript, root string, visit func(path string, size int64)) {
	ts.Check(filepath.Walk(ts.MkAbs(root), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			visit(path, info.Size())
		}
		return err
	}))
}
