//go:build gorgonia

package cuda

import (
	"reflect"
	"unsafe"

	"gorgonia.org/cu"
)

// Backend names the binding that the program was built with.
const Backend = "gorgonia"

// gorgoniaDriver calls the driver library that gorgonia.org/cu is linked to. That
// package cannot run a graph or pin memory, so those calls, and the events and checks
// that go with them, load the same library. So does a launch: cu's stores pointers over
// uninitialised C memory, and the collector crashes if what was there looks like a pointer of Go's.
type gorgoniaDriver struct {
	*loadedDriver
	device cu.Device
}

func newBinding(library string) (binding, error) {
	loaded, err := loadDriver(library)
	return &gorgoniaDriver{loadedDriver: loaded}, err
}

// check recovers the code from one of cu's errors, which are of an unexported
// integer type.
func check(err error) error {
	if err == nil {
		return nil
	}
	if v := reflect.ValueOf(err); v.CanInt() {
		return &driverError{code: code(v.Int()), name: err.Error()}
	}
	return err
}

// wrapper is one of cu's structs around a single pointer of the driver's.
type wrapper interface {
	cu.CUContext | cu.Stream | cu.Module | cu.Function
}

func wrap[W wrapper](h handle) W { return *(*W)(unsafe.Pointer(&h)) }

func unwrap[W wrapper](w W, err error) (handle, error) {
	return *(*handle)(unsafe.Pointer(&w)), check(err)
}

// initialize has nothing to do: importing cu starts the driver, or ends the process.
func (*gorgoniaDriver) initialize() error { return nil }

func (*gorgoniaDriver) version() (version, error) { return version(cu.Version()), nil }

func (*gorgoniaDriver) deviceCount() (int, error) {
	count, err := cu.NumDevices()
	return count, check(err)
}

func (g *gorgoniaDriver) selectDevice(ordinal int) (err error) {
	g.device, err = cu.GetDevice(ordinal)
	return check(err)
}

func (g *gorgoniaDriver) name() (string, error) {
	name, err := g.device.Name()
	return name, check(err)
}

func (g *gorgoniaDriver) totalMemory() (int, error) {
	size, err := g.device.TotalMem()
	return int(size), check(err)
}

func (g *gorgoniaDriver) attribute(a attribute) (int, error) {
	value, err := g.device.Attribute(cu.DeviceAttribute(a))
	return value, check(err)
}

func (g *gorgoniaDriver) retainContext() (handle, error) { return unwrap(g.device.RetainPrimaryCtx()) }

func (g *gorgoniaDriver) releaseContext() error { return check(g.device.ReleasePrimaryCtx()) }

func (*gorgoniaDriver) setContext(context handle) error {
	return check(cu.SetCurrentContext(wrap[cu.CUContext](context)))
}

func (*gorgoniaDriver) createStream() (handle, error) { return unwrap(cu.MakeStream(cu.NonBlocking)) }

func (*gorgoniaDriver) destroyStream(stream handle) error {
	s := wrap[cu.Stream](stream)
	return check(s.Destroy())
}

func (*gorgoniaDriver) synchronize(stream handle) error {
	return check(wrap[cu.Stream](stream).Synchronize())
}

func (*gorgoniaDriver) alloc(size int) (uint64, error) {
	addr, err := cu.MemAlloc(int64(size))
	return uint64(addr), check(err)
}

func (*gorgoniaDriver) free(addr uint64) error { return check(cu.MemFree(cu.DevicePtr(addr))) }

func (*gorgoniaDriver) upload(dst uint64, src []byte, stream handle) error {
	return check(cu.MemcpyHtoDAsync(cu.DevicePtr(dst), unsafe.Pointer(&src[0]), int64(len(src)), wrap[cu.Stream](stream)))
}

func (*gorgoniaDriver) copy(dst, src uint64, size int, stream handle) error {
	return check(cu.MemcpyAsync(cu.DevicePtr(dst), cu.DevicePtr(src), int64(size), wrap[cu.Stream](stream)))
}

func (*gorgoniaDriver) zero(dst uint64, size int, stream handle) error {
	return check(cu.MemsetD8Async(cu.DevicePtr(dst), 0, int64(size), wrap[cu.Stream](stream)))
}

func (*gorgoniaDriver) loadModule(image []byte) (handle, error) {
	return unwrap(cu.LoadData(string(image)))
}

func (*gorgoniaDriver) unloadModule(module handle) error {
	return check(wrap[cu.Module](module).Unload())
}

func (*gorgoniaDriver) function(module handle, name string) (handle, error) {
	return unwrap(wrap[cu.Module](module).Function(name))
}
