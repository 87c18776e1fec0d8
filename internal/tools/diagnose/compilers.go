package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/driver/cpu"
	"github.com/gpuelem/gpuelem/internal/driver/cuda"
	"github.com/gpuelem/gpuelem/internal/native"
)

// compiler is the finding for a compiler, with what other checks need to know of it.
type compiler struct {
	Finding
	targets []string // that its device can load
	missing bool     // so warmed kernels run without it, on any layout
}

// checkGPU checks the driver, and then NVRTC for the GPU of that ID, or else for the first.
func checkGPU(id string, needed bool) (Finding, compiler) {
	gpus, err := cuda.Survey()
	if err = cmp.Or(native.Supported(), err); err != nil {
		// NVRTC can still serve `dump` and `warm`, and every release has this target.
		const arch = "sm_90"
		nvrtc := cuda.Compilers([]string{arch}, "")[0]
		return found("driver", brokenIf(needed), "%v", err), checkNVRTC(nvrtc, arch, needed)
	}
	chosen, f := gpus[0], found("driver", OK, "supports CUDA %s", gpus[0].Driver)
	for ordinal, gpu := range gpus {
		name := fmt.Sprint("cuda:", ordinal)
		f.Text += fmt.Sprintf("\n%s is %s (%s)", name, gpu.Name, gpu.Arch)
		if name == id {
			chosen = gpu
		}
	}
	return f, checkNVRTC(chosen.Compiler, chosen.Arch, needed)
}

func checkNVRTC(c driver.Compiler, arch string, needed bool) compiler {
	f, image, err := try("NVRTC", c, needed)
	if err != nil && !f.missing {
		f.Text += "\ninstall it again, or set GPUELEM_NVRTC to the path of another"
	}
	if number, isPTX := strings.CutPrefix(image.Target, "compute_"); isPTX && "sm_"+number != arch {
		f.Text += fmt.Sprintf("\nit is too old for %s, so the driver has to translate its PTX for %s: "+
			"install a later release", arch, image.Target)
		if needed {
			f.Status = Warning
		}
	}
	return f
}

func checkCXX(needed bool) compiler {
	f, _, err := try("C++", cpu.NewCompiler(), needed)
	if _, refused := errors.AsType[*exec.ExitError](err); refused && !f.missing {
		f.Text += "\ninstall g++ or clang++, or set CXX to a whole C++17 compiler"
	}
	return f
}

const emptyKernel = `extern "C" __global__ void empty(float *x) {}`

// try has c build a kernel, since one that gives its version may still be unable to.
func try(part string, c driver.Compiler, needed bool) (f compiler, image driver.Image, err error) {
	f.targets = c.Targets()
	name, origin, err := c.Describe()
	if err != nil {
		f.Finding, f.missing = found(part, brokenIf(needed), "%v", err), true
		return f, image, err
	}
	f.Finding = found(part, OK, "%s, from %s", cmp.Or(name, "a program that gives no version"), origin)
	if image, err = c.Compile(emptyKernel, false); err != nil {
		_, f.missing = errors.AsType[driver.NoCompilerError](err)
		f.Status = brokenIf(needed)
		f.Text += "\n" + brief(err)
	}
	return f, image, err
}

// brief cuts a compiler's log down to its first complaints.
func brief(err error) string {
	const maxLines = 6
	text, _, _ := strings.Cut(err.Error(), "\nThe source was:")
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], "...")
	}
	return strings.Join(lines, "\n")
}
