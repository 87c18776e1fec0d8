package codegen

import (
	"cmp"
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/internal/status"
)

// Status is the device memory in which a call reports a fault. It starts as zeros.
type Status = status.Status

// CanFault reports whether the program takes a status parameter.
func (p *Program) CanFault() bool { return p.planned.Faults }

// Fault returns what a finished call's status means: nil, or an [ErrFault]. Unless an index
// of the call was at fault, that is an [*Error].
func (p *Program) Fault(s Status) error {
	status := cmp.Or(s.Detailed, s.Fault) // a bad index is the likely cause of whatever else went wrong
	switch {
	case status == 0:
		return nil
	case p.planned.At && int(status) >= p.planned.IndexFault:
		return fmt.Errorf("%w: an index is out of range for axis %d of the array that At updates", ErrFault, int(status)-p.planned.IndexFault)
	case p.planned.Indices > 0 && int(status) == p.planned.IndexFault:
		return fmt.Errorf("%w: an index of ReduceAt is out of range", ErrFault)
	case int(status) > len(p.checked.Faults):
		return fmt.Errorf("%w, with unknown status %d", ErrFault, status)
	}
	return public(p.checked.Source.Locate(check.WithDetails(p.checked.Faults[status-1], s.Details[0], s.Details[1]).Because(ErrFault)))
}
