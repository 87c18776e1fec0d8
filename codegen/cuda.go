package codegen

import "github.com/gpuelem/gpuelem/codegen/internal/check"

// ParseCUDA reads an elementwise kernel whose body is CUDA C, and may use what a preamble
// defines. Most mistakes in those two show only when a source is compiled: see [Locate].
func ParseCUDA(signature, body, preamble string) (*Kernel, error) {
	checked, err := check.NewCUDA(signature, body, preamble)
	if err != nil {
		return nil, public(err)
	}
	return &Kernel{checked}, nil
}
