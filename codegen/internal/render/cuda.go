package render

import "github.com/gpuelem/gpuelem/codegen/internal/ir"

func (w *bodyWriter) invoke(*ir.Invoke) {}

func assembleCUDA(*ir.CUDA, string, string, string) (string, error) { return "", nil }
