package functest_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestFunctionsMeanWhatTheyDoInPython(t *testing.T) {
	for _, c := range fixture.Sample(4, fixture.Load[answers](t).Language) {
		t.Run(c.Name, c.run)
	}
}

func TestRandomFunctionsReturnAsInPython(t *testing.T) {
	for _, c := range fixture.Sample(1, fixture.Load[answers](t).Control) {
		t.Run(c.Name, c.run)
	}
}
