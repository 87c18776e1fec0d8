package programtest_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestProgramsThatOnceFailedCompile(t *testing.T) {
	compilers := compilers(t)
	file, err := kernelfile.Load("testdata/found.toml")
	fixture.NoError(t, err)
	for _, e := range file.Entries {
		t.Run(e.Name, func(t *testing.T) {
			wantCompiles(t, compilers, program{e, false})
		})
	}
}
