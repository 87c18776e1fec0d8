package nvrtc

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const kernel = `extern "C" __global__ void k(float *x) { x[0] = sqrtf(x[1] * x[2] + x[3]) / x[4]; }`

// installed returns the machine's NVRTC. Its absence is a failure only where the
// environment names one.
func installed(t *testing.T) *Library {
	t.Helper()
	l, err := Open(Config{})
	if err != nil {
		if setting := os.Getenv("GPUELEM_NVRTC"); setting != "" && setting != "off" {
			t.Fatal(err)
		}
		t.Skipf("needs NVRTC: %v", err)
	}
	return l
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Errorf("error (-want +got):\n%s", diff)
	}
}

func TestCubin(t *testing.T) {
	cubin, err := installed(t).Compile(kernel, "sm_90", Exact)
	if err != nil {
		t.Fatal(err)
	}
	// debug/elf refuses the version number that some toolkits write.
	if !bytes.HasPrefix(cubin, []byte(elf.ELFMAG)) || !bytes.Contains(cubin, []byte(".text.k\x00")) {
		t.Errorf("got %.16q..., want an ELF file with code for k", cubin)
	}
}

func TestPTXHasIEEEArithmetic(t *testing.T) {
	ptx, err := installed(t).Compile(kernel, "compute_80", Exact)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		".target sm_80": true, "mul.rn.f32": true, "add.rn.f32": true, "sqrt.rn.f32": true, "div.rn.f32": true,
		"fma.": false, ".ftz": false, "\x00": false,
	} {
		if got := bytes.Contains(ptx, []byte(text)); got != want {
			t.Errorf("contains %q: got %v, want %v, in\n%s", text, got, want, ptx)
		}
	}
}

func TestCompileError(t *testing.T) {
	const source = "__global__ void k(float *x) {\n  x[0] = missing;\n}"
	_, err := installed(t).Compile(source, "sm_90", Exact)
	failure, ok := errors.AsType[*CompileError](err)
	if !ok {
		t.Fatalf("got error %v, want a CompileError", err)
	}
	if failure.Source != source {
		t.Errorf("the error's source is %q", failure.Source)
	}
	if want := `kernel.cu(2): error: identifier "missing" is undefined`; !strings.Contains(err.Error(), want) {
		t.Errorf("the error lacks %q:\n%v", want, err)
	}
}

func TestConcurrentCompiles(t *testing.T) {
	l := installed(t)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			name := fmt.Sprintf("kernel%d(", i)
			cubin, err := l.Compile(strings.Replace(kernel, "k(", name, 1), "sm_90", Exact)
			if want := strings.TrimSuffix(name, "("); err != nil || !bytes.Contains(cubin, []byte(want)) {
				t.Errorf("no code for %s (error %v)", want, err)
			}
		})
	}
	wg.Wait()
}

func TestCompileRefusals(t *testing.T) {
	l, err := Open(Config{Path: installFake(t, t.TempDir(), Version{12, 1})})
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range []string{"sm_80", "compute_120", "sm_090", "90", "sm_90 -G", ""} {
		_, err := l.Compile(kernel, target, Exact)
		wantError(t, err, fmt.Sprintf("NVRTC 12.1 has no target %q; it has sm_75, sm_90, and compute_ in place of sm_ for PTX", target))
	}
	_, err = l.Compile("a\x00b", "sm_90", Exact)
	wantError(t, err, "the source contains a NUL byte, where NVRTC would stop reading")
	_, err = l.Compile(kernel, "sm_90a", Exact)
	wantError(t, err, "passing the source to NVRTC: NVRTC_ERROR_OUT_OF_MEMORY")
}

func TestFlagsSuitTheVersion(t *testing.T) {
	for version, extra := range map[Version]string{
		{12, 3}: "",
		{12, 4}: " --minimal",
		{12, 8}: " --minimal",
		{12, 9}: " --minimal --no-cache",
		{13, 0}: " --minimal --no-cache",
	} {
		want := strings.Fields(string(Exact) + " --gpu-architecture=sm_90 -default-device --modify-stack-limit=false -DGPUELEM_CUBIN" + extra)
		if diff := cmp.Diff(want, version.Flags("sm_90", Exact)); diff != "" {
			t.Errorf("%v (-want +got):\n%s", version, diff)
		}
	}
}
