package cuda

import (
	"bytes"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
)

// compute_90 PTX also runs on later GPUs, where a bulk copy can become a call into the driver.
func TestOnlyCubinsHaveBulkCopies(t *testing.T) {
	rows := codegen.Operand{DType: dtype.Float32, Layout: layout.C([]int{1024, 1024})}
	columns := codegen.Operand{DType: dtype.Float32, Layout: layout.F([]int{1024, 1024})}
	k, err := codegen.Parse("a -> out", "out = a")
	noError(t, err)
	transpose, err := plantest.New(k, codegen.Options{}, columns, rows)
	noError(t, err)
	source, err := transpose.Source()
	noError(t, err)
	compilers := Compilers([]string{"compute_90", "sm_90"}, "")
	ptx, cubin := compilers[0], compilers[1]

	hasBulk := func(source string) bool { return bytes.Contains(compile(t, ptx, source).Code, []byte("cp.async.bulk")) }
	if hasBulk(source) {
		t.Error("the PTX has bulk copies")
	}
	if !hasBulk("#define GPUELEM_CUBIN\n" + source) {
		t.Error("the source has no bulk copies to leave out")
	}
	compile(t, cubin, "#ifndef GPUELEM_CUBIN\n#error a cubin loses its bulk copies\n#endif\n"+emptyEcho)
}
