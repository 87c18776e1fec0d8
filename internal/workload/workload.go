// Package workload describes a kernel together with its operands and options, as
// a command line or a TOML file gives them, and prepares it for a call.
package workload

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// Workload is one call of a kernel, still as text.
type Workload struct {
	Name     string
	Args     string // the signature
	Body     string
	Operands map[string]string
	Order    elemwise.Order // of new outputs
	Dir      string         // where the operands' relative paths start

	unsupported []string // keys of the file that ask for what no kernel can do
}

// ParseOrder reads C, F or K, in either letter case.
func ParseOrder(text string) (elemwise.Order, error) {
	switch strings.ToUpper(text) {
	case "C":
		return elemwise.OrderC, nil
	case "F":
		return elemwise.OrderF, nil
	case "K":
		return elemwise.OrderK, nil
	}
	return elemwise.OrderK, fmt.Errorf("order %q is not C, F or K", text)
}

// Kernel checks the signature and the body. If the workload is well formed but
// beyond what gpuelem runs, the error matches [errors.ErrUnsupported].
func (w Workload) Kernel() (*elemwise.Kernel, error) {
	if len(w.unsupported) > 0 {
		return nil, fmt.Errorf("%w: %s", errors.ErrUnsupported, strings.Join(w.unsupported, ", "))
	}
	return elemwise.NewKernel(w.Args, w.Body)
}

// Job is a workload in which no mistake can be found without reading its operands.
type Job struct {
	Name     string
	Kernel   *elemwise.Kernel
	Operands *operand.List
	Order    elemwise.Order
}

// Check parses the kernel and its operands. It needs no device.
func (w Workload) Check() (Job, error) {
	k, err := w.Kernel()
	if err != nil {
		return Job{}, err
	}
	operands, err := operand.Parse(k.Args(), w.Operands, w.Dir)
	return Job{w.Name, k, operands, w.Order}, err
}
