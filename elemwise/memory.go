package elemwise

import "cmp"

// MemoryStats counts a device's memory, in bytes.
type MemoryStats struct {
	InUse  int // by open arrays, graphs and running calls
	Cached int // kept for later arrays, until it is needed or [Device.Trim] frees it
	Peak   int // the most that has been in use at once

	// Leaked is the total of the arrays and exports that were never closed, and that Go's collector
	// found. The arrays' memory is used again, and the exports' is not.
	Leaked int
}

// MemoryStats returns the counts since the device was opened.
func (d *Device) MemoryStats() MemoryStats {
	if d == nil || d.driver == nil {
		return MemoryStats{}
	}
	return MemoryStats(d.pool.Stats())
}

// Trim gives the cached memory back to the driver, for other libraries or processes, and
// frees the closed streams and the host memory that copies go through. On a GPU it waits for all running work.
func (d *Device) Trim() error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	return cmp.Or(d.pool.Trim(), d.streams.Trim())
}
