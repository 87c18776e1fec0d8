//go:build amd64 || arm64

package nvrtccall

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gpuelem/gpuelem/internal/native"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// Releases of NVRTC could be linked in any of these ways. The real ones are tested in package cuda.
func TestSignalIsReboundHoweverTheLibraryWasLinked(t *testing.T) {
	for _, flag := range []string{"-Wl,-z,lazy", "-Wl,-z,relro,-z,now", "-fno-plt"} {
		path := filepath.Join(t.TempDir(), "compile.so")
		if out, err := exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", flag, "-o", path, "testdata/compile.c").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		library, err := native.Open(path)
		fixture.NoError(t, err)
		address, err := library.Symbol("compile")
		fixture.NoError(t, err)
		c, err := New(address)
		fixture.NoError(t, err)
		if got, err := c.Compile(100, 0, []string{"1", "3"}); got != 123 || err != nil {
			t.Errorf("%s: got %d and error %v, want 123", flag, got, err)
		}
	}
}
