package cuda

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/nvrtc"
)

const emptyEcho = `extern "C" __global__ void echo() {}`

// anyDriver is new enough for whichever NVRTC is installed.
const anyDriver version = 20000

func TestTargets(t *testing.T) {
	const from80 = " compute_80 compute_75 compute_70"
	for arch, want := range map[int]string{
		75:  "sm_75 sm_70 compute_75 compute_70",
		87:  "sm_87 sm_86 sm_80 compute_87 compute_86" + from80,
		89:  "sm_89 sm_86 sm_80 compute_89 compute_86" + from80,
		90:  "sm_90 compute_90 compute_89 compute_86" + from80,
		152: "sm_152 sm_150 compute_152 compute_150 compute_121 compute_120 compute_103 compute_100 compute_90 compute_89 compute_86" + from80,
	} {
		if diff := cmp.Diff(strings.Fields(want), targetsFor(arch)); diff != "" {
			t.Errorf("sm_%d (-want +got):\n%s", arch, diff)
		}
	}
}

func TestParseTargets(t *testing.T) {
	for names, want := range map[string]string{
		"sm_90":              "sm_90 compute_90",
		"sm_100 sm_80 sm_80": "sm_80 compute_80 sm_100",
		"sm_87":              "compute_86 sm_87",
		"compute_90 sm_80":   "sm_80 compute_90",
	} {
		got, err := ParseTargets(strings.Fields(names), true)
		if diff := cmp.Diff(strings.Fields(want), got); err != nil || diff != "" {
			t.Errorf("%s: error %v, targets (-want +got):\n%s", names, err, diff)
		}
	}
	_, err := ParseTargets([]string{"sm_90a"}, false)
	wantError(t, err, `unknown architecture "sm_90a": write one such as sm_90, or compute_90 for PTX, or cpu`)
}

func TestCompileChoosesATarget(t *testing.T) {
	for arch, want := range map[int]map[string]string{
		90:  {"cuda": "sm_90", "gorgonia": "compute_90"},
		95:  {"cuda": "sm_90", "gorgonia": "compute_90"},
		990: {"cuda": "compute_", "gorgonia": "compute_"},
	} {
		c := newCompiler(arch, anyDriver, "")
		image := compile(t, c, emptyEcho)
		if !strings.HasPrefix(image.Target, want[Backend]) || len(image.Code) == 0 {
			t.Errorf("sm_%d: got %d bytes for %s, want %s", arch, len(image.Code), image.Target, want[Backend])
		}
		if strings.HasPrefix(image.Target, "compute_") && toolkitOf(image.Code) != image.Compiler {
			t.Errorf("%s wrote PTX that seems to be from %s", image.Compiler, toolkitOf(image.Code))
		}
		if name, origin, err := c.Describe(); err != nil || name != image.Compiler || origin == "" {
			t.Errorf("%s is described as %q from %q (error %v)", image.Compiler, name, origin, err)
		}
	}
}

func TestCompileFailures(t *testing.T) {
	c := newCompiler(90, anyDriver, "")
	name := compile(t, c, emptyEcho).Compiler

	_, err := c.Compile("nonsense", false)
	if e, ok := errors.AsType[*nvrtc.CompileError](err); !ok || e.Source != "nonsense" || !strings.Contains(e.Log, "kernel.cu(1)") {
		t.Errorf("got error %v, want a CompileError with the log and the source", err)
	}

	_, err = Compilers([]string{"sm_500"}, "")[0].Compile(emptyEcho, false)
	wantError(t, err, name+" does not compile for sm_500; install a release that does, and set GPUELEM_NVRTC to its path")
}

func TestNVRTCOff(t *testing.T) {
	for _, c := range []struct{ path, setting string }{{"off", ""}, {"", "off"}} {
		t.Setenv("GPUELEM_NVRTC", c.setting)
		compiler := newCompiler(90, anyDriver, c.path)
		if compiler.Targets()[0] != "sm_90" || compiler.Options(false) != string(nvrtc.Exact) {
			t.Errorf("%+v: the cache's key depends on NVRTC", c)
		}
		_, compileErr := compiler.Compile(emptyEcho, false)
		_, _, describeErr := compiler.Describe()
		wantError(t, compileErr, new(nvrtc.NotFoundError).Error())
		wantError(t, describeErr, new(nvrtc.NotFoundError).Error())
	}
}
