package codegen

import (
	"errors"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// Method is one of NumPy's ways to fold an array with a function of two inputs.
type Method uint8

// The methods.
const (
	Reduce     = Method(check.Reduce)
	Accumulate = Method(check.Accumulate)
	ReduceAt   = Method(check.ReduceAt)
)

// String returns NumPy's name for the method, or "" for the zero Method.
func (m Method) String() string {
	return map[Method]string{Reduce: "reduce", Accumulate: "accumulate", ReduceAt: "reduceat"}[m]
}

// Fold returns the kernel that folds arrays with k, which must be elementwise and have two
// inputs for each output. It has a core dimension. Its arguments are an array for each of the
// first half of k's inputs, then Reduce's initial values or ReduceAt's indices, and then the outputs.
//
// Unless k is said to be associative, or is a function that is known to be, it folds from the left.
func (k *Kernel) Fold(method Method, associative bool) (*Kernel, error) {
	if method < Reduce || method > ReduceAt {
		return nil, errors.New("the method must be Reduce, Accumulate or ReduceAt")
	}
	checked, err := k.parsed.Fold(check.Method(method), associative)
	if err != nil {
		return nil, err
	}
	return &Kernel{parsed: kind.Kernel{Kernel: checked}}, nil
}
