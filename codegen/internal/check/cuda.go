package check

import "github.com/gpuelem/gpuelem/codegen/internal/syntax"

// cudaText is a body in CUDA C, and its preamble.
type cudaText struct{ body, preamble syntax.Source }

func (c *checker) invokeCUDA([]Operand) {}
