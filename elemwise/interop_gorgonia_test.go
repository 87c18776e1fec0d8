//go:build gorgonia

package elemwise_test

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"gorgonia.org/cu"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func TestSharingWithGorgonia(t *testing.T) {
	d := must(elemwise.Open("cuda:0"))
	defer d.Close()
	noError(t, d.InContext(func() error {
		ptr, theirs := must(cu.MemAlloc(16)), must(cu.MakeStream(cu.NonBlocking))
		noError(t, cu.MemsetD32Async(ptr, 7, 4, theirs))
		stream := must(d.WrapCuStream(theirs))
		if stream.CuStream() != theirs {
			t.Error("the stream came back as another")
		}
		x := must(elemwise.WrapDevicePtr(stream, ptr, dtype.Int32, 4))
		out := must(triple.Call(x, elemwise.On(d)))

		e, got := must(out.Export(must(d.WrapCuStream(cu.NoStream)))), make([]int32, 4)
		noError(t, errors.Join(cu.MemsetD32Async(e.DevicePtr(), 1, 2, e.CuStream()), e.Close()))
		noError(t, errors.Join(triple.Run(out, x), x.Close(), cu.MemcpyDtoH(unsafe.Pointer(&got[0]), ptr, 16)))
		if diff := cmp.Diff([]int32{3, 3, 63, 63}, got); diff != "" {
			t.Errorf("elements (-want +got):\n%s", diff)
		}
		return errors.Join(stream.Close(), theirs.Destroy(), cu.MemFree(ptr))
	}))
}
