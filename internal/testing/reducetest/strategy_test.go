package reducetest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var strategies = strings.Fields(`short-rows thread-rows warp-rows block-rows split-rows
	thread-columns warp-columns block-columns split-columns`)

// What a plan can have beyond its strategy.
const (
	bigRows    = "big block-rows" // blocks of 512 or 1024 threads, which keep a long core in registers
	bigColumns = "big block-columns"
	deepRows   = "deep split-rows" // more chunks than a group has threads, so a scan looks back twice
	deepTiles  = "deep tiled-parts"
	smemRows   = "smem-rows"
)

// layoutKinds are those that a small sample of each strategy would miss.
var layoutKinds = map[string]func(l layout.Layout, axes []int) bool{
	"tail": func(l layout.Layout, axes []int) bool {
		return len(l.Shape) == 2 && axes[0] == 1 && l.Strides[0]%4 == 0 && l.Shape[1]%4 != 0
	},
	"misaligned":  func(l layout.Layout, _ []int) bool { return l.Offset == 1 },
	"reversed":    func(l layout.Layout, _ []int) bool { return slices.Min(l.Strides) < 0 },
	"middle axis": func(l layout.Layout, axes []int) bool { return len(l.Shape) == 3 && axes[0] == 1 },
	"axes apart":  func(_ layout.Layout, axes []int) bool { return len(axes) > 1 },
}

// sweptKernel is one that testdata/sweep.py has the results of.
type sweptKernel struct {
	name, signature, body string
	method                codegen.Method
	reaches               []string // beside the strategies
	rounds                bool     // its result shows the order that floats are added in
}

// The affine recurrence does not commute, so it shows any term that is out of its place.
const affineSignature, affineBody = "a, b, c, d -> p, q", "p = a*c; q = b*c + d"

var sweptKernels = []sweptKernel{
	{name: "sum", signature: "x[n] -> out", body: "out = sum(x)", rounds: true},
	{name: "cumsum", signature: "x[n] -> y[n]", body: "y = cumsum(x)", reaches: []string{deepRows, deepTiles}, rounds: true},
	{name: "argmax", signature: "x[n] -> out", body: "out = argmax(x)"},
	{name: "passes", signature: "x[n] -> y[n]", body: "m = max(x); y = x - m + sum(x*m)", reaches: []string{bigRows, bigColumns, smemRows}, rounds: true},
	{name: "drawdown", signature: "x[n] -> out", body: "out = max(cummax(x) - x)", reaches: []string{deepRows}},
	{name: "reduce", signature: affineSignature, body: affineBody, method: codegen.Reduce},
	{name: "accumulate", signature: affineSignature, body: affineBody, method: codegen.Accumulate, reaches: []string{deepRows, deepTiles}},
}

// sampledKernels returns them all, or with -short a reduction and a scan, each in every strategy.
func sampledKernels() []sweptKernel { return sweptKernels[:fixture.SampleSize(len(sweptKernels), 2)] }

func (k sweptKernel) dtype() dtype.Type {
	if k.method != 0 {
		return dtype.Uint32
	}
	return dtype.Float32
}

func (k sweptKernel) kernel() *elemwise.Kernel {
	if k.method != 0 {
		return elemwise.MustKernel(k.signature, k.body).Associative().Folded(k.method)
	}
	return elemwise.MustKernel(k.signature, k.body)
}

func (k sweptKernel) inputs(c sweptCase) []*elemwise.Array {
	if k.method != 0 {
		odd := scrambled(c.seed, c.size())
		for i := range odd {
			odd[i] |= 1
		}
		return []*elemwise.Array{must(elemwise.FromSlice(dev, odd, c.Shape...)), must(elemwise.FromSlice(dev, scrambled(c.seed+1, c.size()), c.Shape...))}
	}
	x := steps(c.seed, c.size())
	for i := 1; i < len(x) && k.name == "drawdown"; i++ {
		x[i] += x[i-1] // in a random walk, the peak and the trough lie far apart
	}
	return []*elemwise.Array{must(elemwise.FromSlice(dev, x, c.Shape...))}
}

// sweptCase is a view of an array in C order, with the plan that one kernel has for it.
type sweptCase struct {
	Shape, Axes []int
	Index       string
	Want        map[string]uint32

	seed    int
	variant codegen.Variant
	classes []string // the strategy, and what else the plan and the layout have
}

func (c sweptCase) size() int { return layout.Size(c.Shape) }

func (c sweptCase) String() string { return fmt.Sprintf("%v[%s] on axes %v", c.Shape, c.Index, c.Axes) }

func (c sweptCase) args(arrays []*elemwise.Array, options ...any) []any {
	for _, a := range arrays {
		options = append(options, a.Slice(c.Index))
	}
	return append(options, elemwise.Axis(c.Axes...))
}

// sweep plans all of a kernel's cases, and returns them from the smallest up.
func (k sweptKernel) sweep(t *testing.T) (p planner, cases []sweptCase) {
	t.Helper()
	parsed := must(codegen.Parse(k.signature, k.body))
	if k.method != 0 {
		parsed = must(parsed.Fold(k.method, true))
	}
	p = newPlanner(parsed, k.dtype())
	for seed, c := range fixture.Load[struct{ Sweep []sweptCase }](t).Sweep {
		if _, ok := c.Want[k.name]; !ok {
			continue
		}
		l := must(layout.C(c.Shape).Index(must(layout.ParseIndex(c.Index))))
		launch := p.plan(t, c.Axes, slices.Repeat([]layout.Layout{l}, len(parsed.Outputs()))...)
		strategy, _, _ := strings.Cut(launch.Variant.String(), " ")
		c.seed, c.variant, c.classes = seed, launch.Variant, []string{strategy}
		if launch.Threads > 256 {
			c.classes = append(c.classes, "big "+strategy)
		}
		if cores := layout.Size((^must(layout.ResolveAxes(c.Axes, l.Shape))).Pick(nil, l.Shape)); launch.Blocks > cores*launch.Threads {
			c.classes = append(c.classes, "deep "+strategy)
		}
		for kind, has := range layoutKinds {
			if has(l, c.Axes) {
				c.classes = append(c.classes, kind)
			}
		}
		cases = append(cases, c)
	}
	slices.SortStableFunc(cases, func(a, b sweptCase) int { return a.size() - b.size() })
	return p, cases
}

// The CPU device gets through this many elements in less time than a compile takes.
const small = 1 << 18

// sample returns a few cases of a class that share a variant: the one that serves the most.
func sample(cases []sweptCase, class string) []sweptCase {
	byVariant, best := map[codegen.Variant][]sweptCase{}, codegen.Variant(nil)
	for _, c := range cases {
		if slices.Contains(c.classes, class) && (len(byVariant) == 0 || c.size() <= small) {
			if byVariant[c.variant] = append(byVariant[c.variant], c); len(byVariant[c.variant]) > len(byVariant[best]) {
				best = c.variant
			}
		}
	}
	return spread(byVariant[best], fixture.SampleSize(6, 2))
}

// spread returns at most n elements from all over a list, and always its last.
func spread[T any](list []T, n int) (some []T) {
	n = min(n, len(list))
	for i := range n {
		some = append(some, list[(i+1)*len(list)/n-1])
	}
	return some
}

func TestTheSweepReachesEveryStrategy(t *testing.T) {
	t.Parallel()
	for _, k := range sampledKernels() {
		p, cases := k.sweep(t)
		for _, class := range slices.Concat(strategies, k.reaches) {
			some := sample(cases, class)
			if len(some) == 0 {
				t.Errorf("%s: no shape has %s", k.name, class)
				continue
			}
			c := some[0]
			inputs := slices.Repeat([]*elemwise.Array{elemwise.Placeholder(k.dtype(), c.Shape...)}, len(k.kernel().Outputs()))
			if must(k.kernel().Source(c.args(inputs)...)) != must(p.program.Source(c.variant)) {
				t.Errorf("%s of %v does not run the %v that was planned here", k.name, c, c.variant)
			}
		}
	}
}

func TestStrategiesAgreeWithNumPy(t *testing.T) {
	t.Parallel()
	for _, k := range sampledKernels() {
		_, cases := k.sweep(t)
		groups := map[string][]sweptCase{}
		if isThinned() {
			for _, class := range slices.Concat(strategies, k.reaches, slices.Collect(maps.Keys(layoutKinds))) {
				if some := sample(cases, class); some != nil { // Accumulate has only one axis
					groups[class] = some
				}
			}
		} else {
			for _, c := range cases {
				groups[c.variant.String()] = append(groups[c.variant.String()], c)
			}
		}
		kernel := k.kernel()
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			t.Run(k.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				for i, c := range groups[name] {
					k.compare(t, kernel, c, !isThinned() || i == len(groups[name])/2 && c.size() <= small)
				}
			})
		}
	}
}

func (k sweptKernel) compare(t *testing.T, kernel *elemwise.Kernel, c sweptCase, genericToo bool) {
	t.Helper()
	inputs := k.inputs(c)
	defer closeAll(inputs)
	// This stays open, so that the generic variant cannot find the answer in its fresh memory.
	tuned := must(kernel.CallAll(c.args(inputs)...))
	defer closeAll(tuned)
	isRight := digest(tuned...) == c.Want[k.name]
	if isRight && !genericToo {
		return
	}
	generic := must(kernel.CallAll(c.args(inputs, elemwise.Generic())...))
	defer closeAll(generic)
	if !isRight {
		t.Errorf("%v: the result is not NumPy's; beside the generic variant's, %s", c, firstDifference(tuned, generic))
	}
	if digest(generic...) != c.Want[k.name] {
		t.Errorf("%v: the generic variant's result is not NumPy's; beside the tuned one's, %s", c, firstDifference(generic, tuned))
	}
}

// firstDifference says what a digest cannot.
func firstDifference(got, other []*elemwise.Array) string {
	for part, a := range got {
		x, y, size := must(a.Bytes()), must(other[part].Bytes()), a.DType().Size()
		for i := range x {
			if start := i - i%size; x[i] != y[i] {
				texts := fixture.Texts(a.DType(), slices.Concat(x[start:][:size], y[start:][:size]))
				return fmt.Sprintf("element %d of output %d is %s, not %s", i/size, part, texts[0], texts[1])
			}
		}
	}
	return "it is the same"
}

func TestEveryRunGivesTheSameBits(t *testing.T) {
	t.Parallel()
	for _, k := range sampledKernels() {
		if !k.rounds {
			continue
		}
		_, cases := k.sweep(t)
		for _, class := range slices.Concat(strategies, k.reaches) {
			t.Run(k.name+"/"+class, func(t *testing.T) {
				t.Parallel()
				some := sample(cases, class)
				if len(some) == 0 {
					t.Fatal("no shape has it")
				}
				c, runs := some[len(some)-1], fixture.SampleSize(3, 2)
				if !isThinned() {
					runs = 100
					// The more blocks there are, the more orders they can finish in.
					for _, larger := range cases {
						if slices.Contains(larger.classes, class) && larger.size() <= 1<<21 {
							c = larger
						}
					}
				}
				repeat(t, k.kernel(), c, runs)
				if !isThinned() || class == "split-columns" {
					repeat(t, k.kernel(), c, runs, elemwise.Generic())
				}
			})
		}
	}
}

func repeat(t *testing.T, k *elemwise.Kernel, c sweptCase, runs int, options ...any) {
	t.Helper()
	values, random := make([]float32, c.size()), rand.New(rand.NewPCG(1, 2))
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	x := must(elemwise.FromSlice(dev, values, c.Shape...))
	defer x.Close()
	results := map[uint32]bool{}
	for range runs {
		out := must(k.Call(c.args([]*elemwise.Array{x}, options...)...))
		results[digest(out)] = true
		noError(t, out.Close())
	}
	if len(results) != 1 {
		t.Errorf("%v, generic %v: %d runs gave %d results", c, len(options) > 0, runs, len(results))
	}
}
