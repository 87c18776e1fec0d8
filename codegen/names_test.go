package codegen_test

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
	"github.com/gpuelem/gpuelem/templates"
)

// A skeleton names an argument's variables by adding suffixes, as in x_data, so x_data must never be a helper.
func TestNoArgumentHidesAHelper(t *testing.T) {
	tried := 0
	for _, file := range must(fs.Glob(templates.FS, "helpers/*.cuh")) {
		for _, match := range regexp.MustCompile(`(?m)^//: (\w+)_\w+$`).FindAllStringSubmatch(string(must(fs.ReadFile(templates.FS, file))), -1) {
			k, err := codegen.Parse(match[1]+" -> out", "out = "+match[1])
			if err != nil {
				continue // it is a word of the language
			}
			call := must(plantest.New(k, codegen.Options{}, array(dtype.Float32, 8), codegen.Operand{}))
			if tried++; strings.Contains(must(call.Source()), " "+match[1]+"_data") {
				t.Errorf("an argument named %s keeps that name, beside the helper %s", match[1], match[0][4:])
			}
		}
	}
	if tried < 20 {
		t.Errorf("only %d helpers were tried", tried)
	}
}
