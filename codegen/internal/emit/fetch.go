package emit

import "github.com/gpuelem/gpuelem/codegen/internal/ir"

func (w *bodyWriter) fetch(e *ir.Fetch) code {
	args := []ir.Expr{e.Pointer, e.Offset}
	if e.Where != nil {
		args = append(args, e.Where)
	}
	value := call("fetch_at<"+storedType(e.DType)+">", w.exprs(args)...)
	if storedType(e.DType) != computeType(e.DType) {
		return cast(computeType(e.DType), value)
	}
	return value
}
