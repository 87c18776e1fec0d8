package stagetest_test

import (
	"flag"
	"regexp"
	"slices"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var bodiesFile = flag.String("bodies", fixture.Path, "a file of random bodies that testdata/generate.py wrote")

// workLimit is how many times NumPy's work a plan may have.
const workLimit = 10

// A body is refused if whether two names share their elements depends on the path through it.
var aliasRefusal = regexp.MustCompile(`since it shares elements with|is a view of "\w+", which has been assigned since`)

// bodies leaves out those, which must be few.
func bodies(t *testing.T) []testCase {
	t.Helper()
	all := fixture.LoadFile[answers](t, *bodiesFile).Bodies
	kept := slices.DeleteFunc(slices.Clone(all), func(c testCase) bool {
		_, err := elemwise.NewKernel(c.Signature, c.Body)
		return err != nil && aliasRefusal.MatchString(err.Error())
	})
	if refused := len(all) - len(kept); 20*refused > len(all) {
		t.Errorf("%d of %d bodies are refused for names that share elements", refused, len(all))
	}
	return kept
}

func (c testCase) explain(t *testing.T, shape func(input) []int) *elemwise.Explanation {
	t.Helper()
	var args []any
	for _, in := range c.Inputs {
		args = append(args, in.placeholder(t, shape(in)))
	}
	e, err := c.kernel(t).Explain(args...)
	fixture.NoError(t, err)
	return e
}

func TestRandomBodiesGiveNumPysAnswers(t *testing.T) {
	for i, c := range fixture.Sample(1, bodies(t)) {
		ways := variants
		if devicetest.IsThinned() {
			ways = variants[i%len(variants):][:1]
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.check(t, ways)
		})
	}
}

func TestRandomBodiesPlanLittleMoreWorkThanNumPys(t *testing.T) {
	for _, c := range bodies(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			e := c.explain(t, func(in input) []int { return in.Large })
			t.Logf("%s, %d launches: %.2f times NumPy's work", e.Kind, len(e.Launches), e.Work/c.Work)
			if e.Work <= 0 || e.Work > workLimit*c.Work {
				t.Errorf("the plan's work is %g, and NumPy's is %g", e.Work, c.Work)
			}
		})
	}
}

// Small cores stay in one launch, so the answers would show nothing about stages if these calls were too small.
func TestMostRandomBodiesRunInStages(t *testing.T) {
	all, staged := bodies(t), 0
	for _, c := range all {
		isSplit := func(s elemwise.ExplainedStage) bool { return s.Kind != "gufunc" }
		if slices.ContainsFunc(c.explain(t, func(in input) []int { return in.Shape }).Stages, isSplit) {
			staged++
		}
	}
	if 2*staged <= len(all) {
		t.Errorf("only %d of %d bodies run in stages", staged, len(all))
	}
}
