//go:build gorgonia

package elemwise

import (
	"unsafe"

	"gorgonia.org/cu"

	"github.com/gpuelem/gpuelem/dtype"
)

// WrapDevicePtr is [Wrap] for an array in C order that gorgonia.org/cu allocated.
func WrapDevicePtr(on Place, ptr cu.DevicePtr, t dtype.Type, shape ...int) (*Array, error) {
	return Wrap(on, Memory{Pointer: ptr.Uintptr(), DType: t, Shape: shape}, nil)
}

// DevicePtr returns the pointer, for gorgonia.org/cu.
func (m Memory) DevicePtr() cu.DevicePtr { return cu.DevicePtr(m.Pointer) }

// WrapCuStream is [Device.WrapStream] for a stream of gorgonia.org/cu.
func (d *Device) WrapCuStream(s cu.Stream) (*Stream, error) {
	return d.WrapStream(uintptr(unsafe.Pointer(s.C())))
}

// CuStream is [Stream.Handle], for gorgonia.org/cu.
func (s *Stream) CuStream() cu.Stream { return cuStream(s.Handle()) }

// CuStream returns the export's stream, for gorgonia.org/cu.
func (e *Export) CuStream() cu.Stream { return cuStream(e.Stream) }

// cuStream relies on a cu.Stream being just the handle, as that package has no way to wrap one.
func cuStream(handle uintptr) cu.Stream { return *(*cu.Stream)(unsafe.Pointer(&handle)) }
