//go:build !gorgonia

package cuda

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/ebitengine/purego"
	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/internal/driver"
)

var fakeCubin = []byte("\x7fELF")

// fakeDriver builds a driver library of the test's own, with the given macros.
func fakeDriver(t *testing.T, macros ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fake_cuda.so")
	args := []string{"-shared", "-fPIC", "-o", path, "testdata/fake_cuda.c"}
	for _, macro := range macros {
		args = append(args, "-D"+macro)
	}
	if out, err := exec.CommandContext(t.Context(), "cc", args...).CombinedOutput(); err != nil {
		t.Fatalf("building the fake driver: %v\n%s", err, out)
	}
	return path
}

func failing(function string, c code) []string {
	return []string{fmt.Sprintf("FAIL=%q", function), fmt.Sprint("CODE=", c)}
}

// wantReleased checks that nothing of a fake driver's is still held.
func wantReleased(t *testing.T, library string) {
	t.Helper()
	lib, err := purego.Dlopen(library, purego.RTLD_LAZY)
	noError(t, err)
	var live func() int32
	purego.RegisterLibFunc(&live, lib, "fake_live")
	if n := live(); n != 0 {
		t.Errorf("%d of the driver's objects are still held", n)
	}
}

func openFake(t *testing.T, library string, ordinal int) *device {
	t.Helper()
	d, err := openDevice(machine{library, fstest.MapFS{}}, ordinal)
	noError(t, err)
	return d
}

func TestFakeGPU(t *testing.T) {
	library := fakeDriver(t)
	d := openFake(t, library, 1)
	want := driver.Info{Name: "Fake 1", Backend: Backend, Arch: "sm_86", Driver: "13.0", Memory: 80 << 30}
	if diff := cmp.Diff(want, d.Info()); diff != "" {
		t.Errorf("info (-want +got):\n%s", diff)
	}
	r := newRig(t, d, fakeCubin)
	testDevice(t, r)
	noError(t, r.close())
	wantReleased(t, library)
}

// The fake refuses a stream unless its own GPU's context is current on the thread.
func TestGoroutinesAlternateBetweenGPUs(t *testing.T) {
	library := fakeDriver(t)
	gpus := []rig{newRig(t, openFake(t, library, 0), nil), newRig(t, openFake(t, library, 1), nil)}
	var wg sync.WaitGroup
	for range 32 {
		wg.Go(func() {
			for i := range 500 {
				if err := gpus[i%2].Sync(gpus[i%2].stream); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestAThreadKeepsAnotherContext(t *testing.T) {
	library := fakeDriver(t)
	r, other := newRig(t, openFake(t, library, 0), fakeCubin), openFake(t, library, 1)
	echo, out := r.loadEcho(t), r.alloc(t, 8*maxParams)
	noError(t, other.InContext(func() {
		noError(t, r.checkEcho(echo, out, 1))
		if current := other.api.currentContext(); current != other.context {
			t.Errorf("the thread was left with context %#x, not %#x", current, other.context)
		}
	}))
	wantError(t, other.CheckStream(r.stream), "it is not a stream that this device can use: it belongs to another GPU, or to a context that is not the primary one")
}

func TestBrokenContextIsRemembered(t *testing.T) {
	r := newRig(t, openFake(t, fakeDriver(t), 0), fakeCubin)
	echo, params := r.loadEcho(t), make([]uint64, maxParams)
	addr, err := r.Alloc(8)
	noError(t, err)
	noError(t, r.launch(echo, 1, 1, params)) // writes to address 0

	first := r.Sync(r.stream)
	wantError(t, first, "the GPU failed with CUDA_ERROR_ILLEGAL_ADDRESS (CUDA error 700), and cannot be used again until the process restarts")
	_, allocErr := r.Alloc(8)
	_, loadErr := r.Load(fakeCubin, "echo")
	_, eventErr := r.NewEvent(false)
	for i, err := range []error{
		allocErr, loadErr, eventErr, r.queue(driver.Op{Kind: driver.Zero, Dst: addr, Size: 1}), r.launch(echo, 1, 1, params), r.Sync(r.stream), r.Free(addr), r.Close(),
	} {
		if !errors.Is(err, first) || !errors.Is(err, driver.ErrBroken) {
			t.Errorf("later call %d: got error %v", i, err)
		}
	}
}

func TestOldDriver(t *testing.T) {
	d := openFake(t, fakeDriver(t, "VERSION=12020"), 0)

	_, err := d.Load([]byte("//\n// Cuda compilation tools, release 12.9, V12.9.86\n"), "echo")
	wantError(t, err, `loading kernel "echo": CUDA_ERROR (CUDA error 222): its PTX is from NVRTC 12.9, `+
		"and the driver supports only CUDA 12.2; update the driver, or use an NVRTC no newer than it")

	installed := compile(t, newCompiler(d.arch, anyDriver, ""), emptyEcho).Compiler
	image, err := newCompiler(d.arch, d.driver, "").Compile(emptyEcho, false)
	if err != nil && !strings.HasPrefix(installed, "NVRTC 12.") {
		if want := installed + ", which is too new for a CUDA 12 driver"; !strings.Contains(err.Error(), want) {
			t.Errorf("the error lacks %q:\n%v", want, err)
		}
		return
	}
	noError(t, err)
	if _, err := d.Load(image.Code, "echo"); err != nil || image.Target != "sm_90" {
		t.Errorf("got code for %s and error %v, want a cubin that loads", image.Target, err)
	}
}

func pciDevice(vendor, class string) fstest.MapFS {
	return fstest.MapFS{
		"sys/bus/pci/devices/0000:01:00.0/vendor": {Data: []byte(vendor + "\n")},
		"sys/bus/pci/devices/0000:01:00.0/class":  {Data: []byte(class + "\n")},
	}
}

func TestWithoutADriver(t *testing.T) {
	showGPUs(t)
	const (
		library = "/nonexistent/libcuda.so.1"
		absent  = `no NVIDIA GPU found: this machine has neither the hardware nor its driver; use the device "cpu" to run without one`
		present = "this machine has an NVIDIA GPU, but the driver's library did not load (" + library +
			": cannot open shared object file: No such file or directory); " +
			"install the NVIDIA driver, or start the container with the GPU passed in (docker run --gpus all)"
	)
	for name, c := range map[string]struct {
		root fstest.MapFS
		want string
	}{
		"nothing":                {nil, absent},
		"another maker's GPU":    {pciDevice("0x8086", "0x030000"), absent},
		"NVIDIA's network card":  {pciDevice("0x10de", "0x020000"), absent},
		"VGA controller":         {pciDevice("0x10de", "0x030000"), present},
		"3D controller":          {pciDevice("0x10de", "0x030200"), present},
		"device file and no bus": {fstest.MapFS{"dev/nvidia3": {}}, present},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := openDevice(machine{library, c.root}, 0)
			wantError(t, err, c.want)
			if got := errors.Is(err, driver.ErrNoGPU); got != (c.want == absent) {
				t.Errorf("matches ErrNoGPU: %v", got)
			}
		})
	}
}

func TestOpenFailures(t *testing.T) {
	showGPUs(t)
	const noStart = "the NVIDIA driver did not start: "
	for _, c := range []struct {
		name    string
		macros  []string
		ordinal int
		want    string
	}{
		{"stub", failing("cuInit", stubLibrary), 0, noStart + "an unnamed error (CUDA error 34); " + startRemedies[stubLibrary]},
		{"mismatch", failing("cuInit", systemDriverMismatch), 0, noStart + "CUDA_ERROR (CUDA error 803); " + startRemedies[systemDriverMismatch]},
		{"unknown", failing("cuInit", 999), 0, noStart + "CUDA_ERROR (CUDA error 999); check that nvidia-smi works, and reinstall the driver if it does not"},
		{"old version", []string{"VERSION=11080"}, 0, "the NVIDIA driver supports only CUDA 11.8, and 12.0 is needed; " + updateDriver},
		{"old library", []string{"cuStreamDestroy_v2=renamed"}, 0, "the NVIDIA driver is too old: it has no function cuStreamDestroy_v2; " + updateDriver},
		{"high ordinal", nil, 2, "there is no GPU 2: the driver sees 2, numbered from 0"},
		{"negative ordinal", nil, -1, "there is no GPU -1: the driver sees 2, numbered from 0"},
		{"no answer", failing("cuDeviceGetAttribute", 999), 0, "querying GPU 0: CUDA_ERROR (CUDA error 999)"},
		{"taken", failing("cuDevicePrimaryCtxRetain", deviceUnavailable), 0, "opening GPU 0: CUDA_ERROR (CUDA error 46); nvidia-smi shows which processes hold it"},
	} {
		t.Run(c.name, func(t *testing.T) {
			library := fakeDriver(t, c.macros...)
			_, err := openDevice(machine{library, pciDevice("0x10de", "0x030200")}, c.ordinal)
			wantError(t, err, c.want)
			if errors.Is(err, driver.ErrNoGPU) {
				t.Error("it matches ErrNoGPU")
			}
			wantReleased(t, library)
		})
	}
}

func TestStubWithoutAGPU(t *testing.T) {
	_, err := openDevice(machine{fakeDriver(t, failing("cuInit", stubLibrary)...), fstest.MapFS{}}, 0)
	if !errors.Is(err, driver.ErrNoGPU) {
		t.Errorf("got error %v, want ErrNoGPU", err)
	}
}

func TestHiddenGPUs(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "-1")
	_, err := openDevice(machine{fakeDriver(t, failing("cuInit", noDevice)...), fstest.MapFS{}}, 0)
	wantError(t, err, `no NVIDIA GPU found: the driver sees none with CUDA_VISIBLE_DEVICES="-1"; change that, or use the device "cpu" to run without one`)
}
