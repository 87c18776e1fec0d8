package cpu

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestARepeatedRandomNameLoadsTheRightKernel(t *testing.T) {
	dir := t.TempDir()
	createTemp = func(_, pattern string) (*os.File, error) {
		return os.Create(filepath.Join(dir, strings.Replace(pattern, "*", "4", 1)))
	}
	t.Cleanup(func() { createTemp = os.CreateTemp })

	for _, name := range []string{"first", "second"} {
		image, err := NewCompiler().Compile(`extern "C" __global__ void `+name+`(float *x) {}`, false)
		fixture.NoError(t, err)
		library, err := openImage(image.Code)
		fixture.NoError(t, err)
		defer library.Close()
		_, err = library.Symbol("entry_" + name)
		fixture.NoError(t, err)
	}
}
