package codegen_test

import (
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
)

// A skeleton names an argument's variables by adding suffixes, as in x_data, so x_data must never be a helper.
func TestNoArgumentHidesAHelper(t *testing.T) {
	tried := 0
	for _, helper := range emit.Helpers() {
		suffix := strings.LastIndex(helper.Name, "_")
		if suffix < 0 {
			continue
		}
		name := helper.Name[:suffix]
		k, err := codegen.Parse(name+" -> out", "out = "+name)
		if err != nil {
			continue // it is a word of the language
		}
		tried++
		call := must(plantest.New(k, codegen.Options{}, array(dtype.Float32, 8), codegen.Operand{}))
		if strings.Contains(must(call.Source()), " "+name+"_data") {
			t.Errorf("an argument named %s keeps that name, beside the helper %s", name, helper.Name)
		}
	}
	if tried < 20 {
		t.Errorf("only %d helpers were tried", tried)
	}
}
