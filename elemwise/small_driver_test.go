package elemwise_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/driver"
)

// smallDriver is a device with little memory, which counts its streams.
type smallDriver struct {
	driver.Device
	room, streams atomic.Int64
	sizes         sync.Map
}

const smallMemory = 1 << 20

func openSmall(t *testing.T) (*elemwise.Device, *smallDriver) {
	t.Helper()
	small := new(smallDriver)
	small.room.Store(smallMemory)
	d := must(elemwise.OpenThrough(func(device driver.Device) driver.Device { small.Device = device; return small }))
	t.Cleanup(func() { noError(t, d.Close()) })
	return d, small
}

func (d *smallDriver) Alloc(size int) (uint64, error) {
	if int64(size) > d.room.Load() {
		return 0, driver.ErrOutOfMemory
	}
	addr, err := d.Device.Alloc(size)
	d.room.Add(-int64(size))
	d.sizes.Store(addr, int64(size))
	return addr, err
}

func (d *smallDriver) Free(addr uint64) error {
	size, _ := d.sizes.Load(addr)
	d.room.Add(size.(int64))
	return d.Device.Free(addr)
}

func (d *smallDriver) Load(image []byte, name string) (driver.Function, error) {
	if d.room.Load() < smallMemory/2 {
		return 0, driver.ErrOutOfMemory
	}
	return d.Device.Load(image, name)
}

func (d *smallDriver) NewGraph(ops []driver.Op) (driver.Graph, error) {
	if d.room.Load() < smallMemory/2 {
		return 0, driver.ErrOutOfMemory
	}
	return d.Device.NewGraph(ops)
}

func (d *smallDriver) NewStream() (driver.Stream, error) {
	d.streams.Add(1)
	return d.Device.NewStream()
}

func (d *smallDriver) DestroyStream(s driver.Stream) error {
	d.streams.Add(-1)
	return d.Device.DestroyStream(s)
}
