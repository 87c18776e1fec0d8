package cuda

import (
	"bytes"
	"os"
	"testing"
)

// compute_90 PTX also runs on later GPUs, where a bulk copy can become a call into the driver.
func TestOnlyCubinsHaveBulkCopies(t *testing.T) {
	text, err := os.ReadFile("../../../codegen/testdata/golden/transposed.cu")
	noError(t, err)
	source, compilers := string(text), Compilers([]string{"compute_90", "sm_90"}, "")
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
