package elemwise_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func TestCuBLASBetweenTwoKernels(t *testing.T) {
	lib, err := purego.Dlopen("libcublas.so", purego.RTLD_LAZY)
	if err != nil || dev.Info().ID == "cpu" {
		t.Skipf("needs a GPU, and cuBLAS on the loader's path (%v)", err)
	}
	var blas struct {
		create    func(handle *uintptr) int32
		destroy   func(handle uintptr) int32
		setStream func(handle, stream uintptr) int32
		sgemv     func(handle uintptr, transposed, m, n int32, alpha *float32, a uintptr, lda int32, x uintptr, incX int32, beta *float32, y uintptr, incY int32) int32
	}
	for name, f := range map[string]any{"Create": &blas.create, "Destroy": &blas.destroy, "SetStream": &blas.setStream, "Sgemv": &blas.sgemv} {
		purego.RegisterLibFunc(f, lib, "cublas"+name+"_v2")
	}

	stream, matrix := newStream(t, dev), must(triple.Call(counting[float32](3, 4)))
	product := must(elemwise.Empty(dev, dtype.Float32, 3))
	a, x, y := must(matrix.Slice(":, :2").ExportReadOnly(stream)), must(matrix.Slice("1:, 3").ExportReadOnly(stream)), must(product.Export(stream))
	noError(t, dev.InContext(func() error {
		var handle uintptr
		statuses := [...]int32{blas.create(&handle), 0, 0, 0}
		statuses[1] = blas.setStream(handle, y.Stream)
		// cuBLAS takes columns first, so to it the matrix is transposed.
		statuses[2] = blas.sgemv(handle, 1, 2, 3, new(float32(1)), a.Pointer, int32(a.Strides[0]), x.Pointer, int32(x.Strides[0]), new(float32), y.Pointer, 1)
		if statuses[3] = blas.destroy(handle); statuses != [4]int32{} {
			return fmt.Errorf("cuBLAS returned %v", statuses)
		}
		return nil
	}))
	noError(t, errors.Join(a.Close(), x.Close(), y.Close()))
	wantElements[float32](t, must(triple.Call(product)), 297, 2241, 4185)
}
