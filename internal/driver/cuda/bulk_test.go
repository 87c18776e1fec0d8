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
	rows := codegen.Operand{DType: dtype.Float16, Layout: layout.C([]int{1001, 999})}
	columns := codegen.Operand{DType: dtype.Float16, Layout: layout.F([]int{1001, 999})}
	misaligned := rows // which is copied to shared memory as it is, and so in bulk
	misaligned.Layout.Offset = 1
	k, err := codegen.Parse("a, b -> out", "out = a + b")
	noError(t, err)
	call, err := plantest.New(k, codegen.Options{}, columns, misaligned, rows)
	noError(t, err)
	source, err := call.Source()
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
