// Package stagetest_test compares bodies of several statements with NumPy: their answers, and the work that is
// planned for them. testdata/generate.py records NumPy's side.
package stagetest_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var dev *elemwise.Device

func TestMain(m *testing.M) { devicetest.Main(m, &dev) }

type answers struct{ Workloads, Paths, Memory, Bodies []testCase }

// testCase is a kernel, one call of it, and what NumPy gives for each output.
type testCase struct {
	Name, Signature, Body string
	Inputs                []input
	Answers               []answer

	// Work counts the elements that NumPy's operations read and write, with two for each term of a product,
	// when the inputs have their large shapes.
	Work float64
}

// variant is a way to make a call.
type variant struct {
	name      string
	isStrided bool
	options   []any
}

var variants = []variant{
	{"tuned", false, nil},
	{"tuned,strided", true, nil},
	{"generic", false, []any{elemwise.Generic()}},
	{"generic,strided", true, []any{elemwise.Generic()}},
}

// kernel returns the case's kernel, and has its text printed if the test fails.
func (c testCase) kernel(t *testing.T) *elemwise.Kernel {
	t.Helper()
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s\n%s", c.Signature, c.Body)
		}
	})
	k, err := elemwise.NewKernel(c.Signature, c.Body)
	fixture.NoError(t, err)
	return k
}

// check makes the call in each of the given ways, and compares the outputs with NumPy's.
func (c testCase) check(t *testing.T, ways []variant) {
	t.Helper()
	k := c.kernel(t)
	for _, way := range ways {
		scope := elemwise.NewScope(dev)
		t.Cleanup(func() { fixture.NoError(t, scope.Close()) })
		args := append([]any{elemwise.On(scope)}, way.options...)
		for _, in := range c.Inputs {
			args = append(args, in.operand(t, scope, way.isStrided))
		}
		outputs, err := k.CallAll(args...)
		if err != nil {
			t.Fatalf("%s: %v", way.name, err)
		}
		for i, name := range k.Outputs() {
			if diff := c.Answers[i].diff(outputs[i]); diff != "" {
				t.Errorf("%s: %s (-NumPy +got):\n%s", way.name, name, diff)
			}
		}
	}
}
