//go:build !gorgonia

package cuda

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// showGPUs unsets the variables that can hide GPUs, until the test ends.
func showGPUs(t *testing.T) {
	t.Helper()
	for _, name := range []string{"CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES"} {
		t.Setenv(name, "")
		noError(t, os.Unsetenv(name))
	}
}

func TestOnlyAbsentOrHiddenGPUsAreNoGPU(t *testing.T) {
	seesNone, countsNone, missing := fakeDriver(t, failing("cuInit", noDevice)...), fakeDriver(t, "GPUS=0"), "/nonexistent/libcuda.so.1"
	card, withModule := pciDevice("0x10de", "0x030200"), pciDevice("0x10de", "0x030200")
	withModule["proc/driver/nvidia/version"] = &fstest.MapFile{}
	const (
		noGPU    = "no NVIDIA GPU found: the driver sees none"
		noModule = "this machine has an NVIDIA GPU, but the driver's kernel module is not loaded; run `sudo modprobe nvidia`"
		unseen   = "this machine has an NVIDIA GPU, but the driver sees none"
	)
	for _, c := range []struct {
		machine
		setting, want string
	}{
		{machine{seesNone, fstest.MapFS{}}, "", noGPU + `; use the device "cpu"`},
		{machine{countsNone, fstest.MapFS{}}, "", noGPU + `; use the device "cpu"`},
		{machine{seesNone, card}, "", noModule},
		{machine{countsNone, card}, "", noModule},
		{machine{seesNone, card}, "CUDA_VISIBLE_DEVICES=0", noModule},
		{machine{seesNone, card}, "CUDA_VISIBLE_DEVICES=0,-1", noModule},
		{machine{seesNone, card}, "NVIDIA_VISIBLE_DEVICES=all", noModule},
		{machine{seesNone, withModule}, "", unseen + "; check that nvidia-smi lists it"},
		{machine{seesNone, withModule}, "CUDA_VISIBLE_DEVICES=GPU-1234", unseen + ` with CUDA_VISIBLE_DEVICES="GPU-1234"`},
		{machine{seesNone, fstest.MapFS{"dev/nvidia0": {}}}, "NVIDIA_VISIBLE_DEVICES=void", noModule},

		{machine{seesNone, card}, "CUDA_VISIBLE_DEVICES=", noGPU + ` with CUDA_VISIBLE_DEVICES=""`},
		{machine{seesNone, withModule}, "CUDA_VISIBLE_DEVICES=-1,0", noGPU + " with CUDA"},
		{machine{seesNone, withModule}, "CUDA_VISIBLE_DEVICES=NoDevFiles", noGPU + " with CUDA"},
		{machine{seesNone, withModule}, "CUDA_VISIBLE_DEVICES=99", noGPU + " with CUDA"},
		{machine{seesNone, withModule}, "NVIDIA_VISIBLE_DEVICES=none", noGPU + " with NVIDIA"},
		{machine{missing, card}, "CUDA_VISIBLE_DEVICES=-1", noGPU + " with CUDA"},
	} {
		showGPUs(t)
		if name, value, ok := strings.Cut(c.setting, "="); ok {
			t.Setenv(name, value)
		}
		_, _, err := c.open(0, "")
		if !strings.HasPrefix(fmt.Sprint(err), c.want) || errors.Is(err, driver.ErrNoGPU) != strings.HasPrefix(c.want, noGPU) {
			t.Errorf("with %q: got %q (ErrNoGPU: %v), want %q", c.setting, err, errors.Is(err, driver.ErrNoGPU), c.want)
		}
	}
}

func TestOpenRefusesAGPUBeforeVolta(t *testing.T) {
	library := fakeDriver(t, "CAPABILITY=61")
	_, _, err := machine{library, fstest.MapFS{}}.open(0, "")
	wantError(t, err, `GPU 0, Fake 0: sm_61 is too old: gpuelem needs sm_70 (Volta) or later; use a later GPU, or the device "cpu"`)
	wantReleased(t, library)

	d, _, err := machine{fakeDriver(t, "CAPABILITY=70"), fstest.MapFS{}}.open(0, "")
	noError(t, err)
	noError(t, d.Close())
}

func TestCheckImage(t *testing.T) {
	library := fakeDriver(t, "VERSION=12050")
	d, c, err := machine{library, fstest.MapFS{}}.open(0, "")
	noError(t, err)
	for _, image := range []struct{ target, nvrtc, ptxOf, want string }{
		{"sm_90", "12.9", "", "<nil>"},
		{"compute_80", "12.5", "12.5", "<nil>"},
		{"compute_80", "12.6", "12.5", "<nil>"},
		{"compute_80", "12.9", "12.9", "its PTX is from NVRTC 12.9, and the driver supports only CUDA 12.5: " +
			"update the driver, or build it again with sm_90 in --arch or with an NVRTC no newer than the driver"},
		{"sm_90", "13.0", "", "its cubins are from NVRTC 13.0, and the driver supports only CUDA 12.5: update the driver, or build it again with NVRTC 12"},
	} {
		code := []byte("// release " + image.ptxOf)
		wantError(t, c.(deviceCompiler).CheckImage(driver.Image{Target: image.target, Compiler: "NVRTC " + image.nvrtc, Code: code}), image.want)
	}
	noError(t, d.Close())
	wantReleased(t, library)
}
