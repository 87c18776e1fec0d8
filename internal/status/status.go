// Package status has the device memory in which a kernel reports a fault. The compiler writes
// kernels that fill it in, and package faults brings it back.
package status

// Status starts as zeros. The device helpers raise_fault and raise_detailed write it.
type Status struct {
	Fault uint32 // the largest number that a thread raised

	_        uint32 // lets one thread write the rest
	Detailed uint32 // the fault that Details are of
	_        uint32
	Details  [2]int64
}
