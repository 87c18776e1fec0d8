package emit

import "github.com/gpuelem/gpuelem/codegen/internal/ir"

func (w *bodyWriter) fetch(e *ir.Fetch) code {
	args := w.exprs([]ir.Expr{e.Pointer, e.Offset})
	switch {
	case w.fetchMask != "" && e.Where != nil:
		args = append(args, w.fetchMask+" && "+w.expr(e.Where).within(sum))
	case w.fetchMask != "":
		args = append(args, w.fetchMask)
	case e.Where != nil:
		args = append(args, w.expr(e.Where).text)
	}
	value := call("fetch_at<"+storedType(e.DType)+">", args...)
	if storedType(e.DType) != computeType(e.DType) {
		return cast(computeType(e.DType), value)
	}
	return value
}
