package nvrtc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/internal/native"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var noError = fixture.NoError

func buildLibrary(t *testing.T, path string, args ...string) {
	t.Helper()
	noError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	args = append([]string{"-shared", "-fPIC", "-o", path}, args...)
	if out, err := exec.CommandContext(t.Context(), "cc", args...).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", path, err, out)
	}
}

func builtinsOf(v Version) string { return "libnvrtc-builtins.so." + v.String() }

// installFake puts a stand-in for NVRTC and its builtins in dir, and returns the
// former's path. Having no sonames, they cannot be mistaken for the real ones.
func installFake(t *testing.T, dir string, v Version, macros ...string) string {
	t.Helper()
	path := filepath.Join(dir, fmt.Sprintf("libnvrtc.so.%d", v.Major))
	buildLibrary(t, path, append(macros, fmt.Sprint("-DMAJOR=", v.Major), fmt.Sprint("-DMINOR=", v.Minor), "testdata/fake_nvrtc.c")...)
	buildLibrary(t, filepath.Join(dir, builtinsOf(v)), "-xc", os.DevNull)
	return path
}

func TestOpenFinds(t *testing.T) {
	toolkit, conda, links := t.TempDir(), filepath.Join(t.TempDir(), "env[1]"), t.TempDir()
	toolkit13 := installFake(t, filepath.Join(toolkit, "lib64"), Version{13, 1})
	conda13 := installFake(t, filepath.Join(conda, "lib"), Version{13, 2})
	conda12 := installFake(t, filepath.Join(conda, "lib"), Version{12, 1})
	link := filepath.Join(links, "libnvrtc.so")
	noError(t, os.Symlink(conda12, link))
	t.Chdir(links)
	t.Setenv("CUDA_HOME", toolkit)
	t.Setenv("CUDA_PATH", "")
	t.Setenv("CONDA_PREFIX", conda)

	for _, c := range []struct {
		name, setting string
		config        Config
		want          string
	}{
		{"CUDA_HOME before conda", "", Config{}, toolkit13},
		{"one that the driver supports", "", Config{MaxMajor: 12}, conda12},
		{"the setting before the search", conda12, Config{}, conda12},
		{"the path before the setting", "off", Config{Path: conda12}, conda12},
		{"the newest in a folder", "", Config{Path: filepath.Dir(conda12)}, conda13},
		{"a prefix", conda, Config{}, conda13},
		{"a relative link, away from the builtins", "libnvrtc.so", Config{}, link},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("GPUELEM_NVRTC", c.setting)
			l, err := Open(c.config)
			noError(t, err)
			if l.Path() != c.want {
				t.Errorf("loaded %s, want %s", l.Path(), c.want)
			}
		})
	}
}

func TestTheGPUChoosesAmongLibraries(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	from75, from70 := installFake(t, first, Version{13, 0}), installFake(t, first, Version{12, 9}, "-DOTHER=70")
	upTo120 := installFake(t, second, Version{13, 1}, "-DOTHER=120")
	for _, c := range []struct {
		archs []int
		want  string
	}{{[]int{90}, from75}, {[]int{70}, from70}, {[]int{90, 72}, from70}, {[]int{121}, upTo120}, {[]int{150}, from75}} {
		l, err := search([]place{onDisk("first", first), onDisk("second", second)}, Config{MaxMajor: 13, Archs: c.archs})
		noError(t, err)
		if l.Path() != c.want {
			t.Errorf("for %v, loaded %s, want %s", c.archs, l.Path(), c.want)
		}
	}

	_, err := Open(Config{Path: from75, MaxMajor: 13, Archs: []int{70}})
	wantError(t, err, "found no usable NVRTC, the library that compiles CUDA kernels:\n"+
		"  the NVRTC setting: "+from75+": it is NVRTC 13.0, which starts at sm_75 and so cannot compile for sm_70\n"+
		"install it with `conda install -c conda-forge cuda-nvrtc cuda-version=12`, or set GPUELEM_NVRTC to its path")
}

func TestLibraryOnTheLoadersPath(t *testing.T) {
	// The loader knows a library by its soname once it has loaded it.
	const soname = "libnvrtc-test.so"
	dir, version := t.TempDir(), Version{12, 98}
	path := filepath.Join(dir, soname)
	buildLibrary(t, path, "-DMAJOR=12", "-DMINOR=98", "-Wl,-soname,"+soname, "testdata/fake_nvrtc.c")
	buildLibrary(t, filepath.Join(dir, builtinsOf(version)), "-Wl,-soname,"+builtinsOf(version), "-xc", os.DevNull)
	_, err := native.Open(path)
	noError(t, err)

	l, err := load(soname, Config{})
	noError(t, err)
	if !filepath.IsAbs(l.Path()) || filepath.Base(l.Path()) != soname {
		t.Errorf("the path is %s, want the whole path of %s", l.Path(), soname)
	}
	if diff := cmp.Diff([]any{version, []int{75, 90}}, []any{l.Version(), l.Archs()}); diff != "" {
		t.Errorf("version and architectures (-want +got):\n%s", diff)
	}
	if _, err := native.Open(builtinsOf(version)); err != nil {
		t.Errorf("NVRTC would not find its builtins: %v", err)
	}
}

func TestNotFoundSaysWhereAndWhy(t *testing.T) {
	dir := t.TempDir()
	for _, v := range []Version{{13, 1}, {12, 99}, {11, 8}, {0, 0}} {
		installFake(t, dir+"/a", v)
	}
	noError(t, os.Remove(dir+"/a/libnvrtc-builtins.so.12.99"))
	noError(t, os.Symlink("libnvrtc.so.13", dir+"/a/libnvrtc.so"))
	buildLibrary(t, dir+"/other.so", "-xc", os.DevNull)

	_, err := search([]place{onDisk("A", dir+"/a"), onDisk("B", dir), onDisk("C", dir+"/c"), onDisk("D", dir+"/other.so")}, Config{MaxMajor: 12})
	wantError(t, err, strings.ReplaceAll(`found no usable NVRTC, the library that compiles CUDA kernels:
  A: ~/a/libnvrtc.so.13: it is NVRTC 13.1, which is too new for a CUDA 12 driver
  A: ~/a/libnvrtc.so.12: it needs libnvrtc-builtins.so.12.99 in the same folder
  A: ~/a/libnvrtc.so.11: it is NVRTC 11.8, and 12.0 or later is needed
  A: ~/a/libnvrtc.so.0: it does not answer, so it is probably the toolkit's link-time stub
  B: no libnvrtc.so in ~, or in its lib64 or lib
  C: ~/c does not exist
  D: ~/other.so: it has no function nvrtcVersion, so it is too old or not NVRTC
install it with `+"`conda install -c conda-forge cuda-nvrtc cuda-version=12`"+`, or set GPUELEM_NVRTC to its path`, "~", dir))
}

func TestSettingIsFinal(t *testing.T) {
	home := t.TempDir()
	installFake(t, home, Version{12, 1})
	t.Setenv("CUDA_HOME", home)
	for setting, want := range map[string]string{
		"off":                   "NVRTC is turned off",
		home + "/absent":        "the NVRTC setting: " + home + "/absent does not exist",
		"testdata/fake_nvrtc.c": "fake_nvrtc.c: invalid ELF header",
	} {
		t.Setenv("GPUELEM_NVRTC", setting)
		_, err := Open(Config{})
		if _, ok := errors.AsType[*NotFoundError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want a NotFoundError with %q", setting, err, want)
		}
	}
}

func TestVersionsSortAsNumbers(t *testing.T) {
	dir := t.TempDir()
	want := []string{dir + "/cuda-13.0", dir + "/cuda-12.10", dir + "/cuda-12.9", dir + "/cuda-9.2"}
	for _, path := range want {
		noError(t, os.Mkdir(path, 0o700))
	}
	if diff := cmp.Diff(want, newestFirst(dir, "cuda-*")); diff != "" {
		t.Errorf("order (-want +got):\n%s", diff)
	}
}
