package reducetest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// typesRow has the result's type for each type of operand, or "-" where NumPy refuses.
type typesRow struct{ Ufunc, Method, DType, Want string }

var operandTypes = strings.Fields("bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 complex64 complex128")

func TestResultTypesAgreeWithNumPy(t *testing.T) {
	t.Parallel()
	rows := fixture.Load[struct {
		Rows []typesRow `json:"result_types"`
	}](t).Rows
	tried := map[string]bool{}
	for _, row := range rows {
		want, got := map[string]string{}, map[string]string{}
		for i, result := range strings.Fields(row.Want) {
			name := operandTypes[i]
			if ours := row.resultType(fixture.Type(t, name)); ours != result {
				want[name], got[name] = result, ours
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s %s, dtype %q (-NumPy +got):\n%s", row.Ufunc, row.Method, row.DType, diff)
		}
		tried[row.Ufunc] = true
	}
	for _, f := range append(codegen.Functions(), codegen.Reductions()...) {
		isBinary := len(f.Inputs) == 2 && !strings.Contains(f.Inputs[1], "=") && f.Name != "dot" && f.Group != "Random numbers"
		if !tried[f.Name] && (isBinary || functions[f.Name] != nil) {
			t.Errorf("NumPy's answers lack %s", f.Name)
		}
	}
}

func (row typesRow) resultType(of dtype.Type) string {
	k := must(codegen.ParseFunction(row.Ufunc))
	for _, method := range []codegen.Method{codegen.Reduce, codegen.Accumulate, codegen.ReduceAt} {
		if method.String() != row.Method {
			continue
		}
		var err error
		if k, err = k.Fold(method, false); err != nil {
			return "-"
		}
	}
	var options codegen.CheckOptions
	if row.DType != "" {
		options.DType = must(dtype.Parse(row.DType))
	}
	operands := make([]codegen.Operand, len(k.Args()))
	if operands[0].DType = of; row.Method == "reduceat" {
		operands[1].DType = dtype.Int64
	}
	p, err := k.Check(operands, options)
	if errors.Is(err, codegen.ErrType) {
		return "-"
	}
	if err != nil {
		return fmt.Sprint("an error of another kind: ", err)
	}
	return p.Type(k.Outputs()[0]).String()
}
