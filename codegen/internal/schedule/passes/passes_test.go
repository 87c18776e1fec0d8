package passes_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// describe lists what each pass reads, the folds that it runs, and whether it stores the array outputs.
func describe(p *check.Program) (texts []string) {
	for _, pass := range p.Passes.Passes {
		var words []string
		for _, arg := range p.Args {
			if arg.In && pass.Reads[arg.Var] {
				words = append(words, arg.Var.Name)
			}
		}
		words = append(words, "->")
		for _, step := range pass.Scans {
			words = append(words, foldNames(step))
		}
		if pass.Reduce != nil {
			words = append(words, foldNames(pass.Reduce))
		}
		if pass.Emit != nil {
			words = append(words, "store")
		}
		texts = append(texts, strings.Join(words, " "))
	}
	return texts
}

func foldNames(step *passes.Step) string {
	var names []string
	for _, fold := range step.Folds {
		names = append(names, fold.Name)
	}
	return strings.Join(names, "+")
}

func TestPasses(t *testing.T) {
	for _, c := range []struct {
		name, signature, body string
		want                  []string
	}{
		{
			"softmax", "x[n] -> y[n]", "w = exp(x - max(x)); y = w / sum(w)",
			[]string{"x -> max_x", "x -> sum_w", "x -> store"},
		},
		{
			"independent reductions share a pass", "a[n], b[n] -> y", "y = dot(a, b) / sqrt(sum(pi*b*b))",
			[]string{"a b -> dot_a+sum_b"},
		},
		{
			"a pass reads only what it needs", "x[n], g[n] -> y[n]", "y = g * (x - mean(x)) / std(x)",
			[]string{"x -> mean_x_sum+std_x_moments", "x g -> store"},
		},
		{
			"an unused reduction is dropped", "x[n] -> y", "unused = max(x); y = sum(x)",
			[]string{"x -> sum_x"},
		},
		{
			"a scan runs in the pass that needs it", "x[n] -> y", "d = cumsum(x); y = argmax(d)",
			[]string{"x -> cumsum_x argmax_d"},
		},
		{
			"a scan runs again for a later pass", "x[n] -> y[n]", "d = cumsum(x); y = d / max(d)",
			[]string{"x -> cumsum_x max_d", "x -> cumsum_x store"},
		},
		{
			"a condition delays what it guards", "x[n] -> y", "y = 0; if any(x > 0) { y = mean(x, where=x > 0) }",
			[]string{"x -> any_x", "x -> mean_x_sum+mean_x_count"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			k, err := check.New(c.signature, c.body)
			fixture.NoError(t, err)
			operands := make([]check.Operand, len(k.Args))
			for i, arg := range k.Args {
				if arg.In {
					operands[i].DType = dtype.Float32
				}
			}
			p, err := k.Check(operands, check.Options{})
			fixture.NoError(t, err)
			if diff := cmp.Diff(c.want, describe(p)); diff != "" {
				t.Errorf("passes (-want +got):\n%s", diff)
			}
		})
	}
}
