package ufunc_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var (
	answersPath = flag.String("answers", fixture.Path, "a `file` that testdata/generate.py wrote")
	worstPath   = flag.String("worst", "", "write each function's worst errors to this `file`")
)

type numpyCase struct {
	Name     string
	Operands map[string]fixture.Array
	Results  []result
}

type result struct {
	Function, Expr string
	Part, Parts    int
	Want           fixture.Array

	// See testdata/generate.py. With no Ulps, the bits must match.
	Ulps   float64
	Better struct {
		At     []int
		Values fixture.Array
	}
	Unmeasurable []int
	Yardstick    fixture.Array
}

// worstErrors has ulps for each function and type.
type worstErrors map[string]map[string]float64

func TestValuesAgreeWithNumPy(t *testing.T) {
	var mu sync.Mutex
	worst := worstErrors{}
	t.Cleanup(func() {
		if *worstPath != "" {
			noError(t, os.WriteFile(*worstPath, append(must(json.MarshalIndent(worst, "", " ")), '\n'), 0o666))
		}
	})
	for _, c := range fixture.Sample(12, fixture.LoadFile[[]numpyCase](t, *answersPath)) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			// A kernel has many results, since compiling takes the time.
			for results := range slices.Chunk(c.Results, codegen.MaxArgs-len(c.Operands)) {
				for i, got := range c.run(t, results) {
					r, ulps := results[i], c.compare(t, results[i], got)
					if in := c.Operands["a"].Type; r.Ulps > 0 {
						mu.Lock()
						if worst[r.Function] == nil {
							worst[r.Function] = map[string]float64{}
						}
						worst[r.Function][in] = max(worst[r.Function][in], math.Ceil(min(ulps, 1e9)*10)/10)
						mu.Unlock()
					}
				}
			}
		})
	}
}

func (c numpyCase) run(t *testing.T, results []result) []*elemwise.Array {
	t.Helper()
	var outputs, statements []string
	for i, r := range results {
		outputs = append(outputs, fmt.Sprint("r", i))
		targets := slices.Repeat([]string{"_"}, r.Parts)
		targets[r.Part] = outputs[i]
		statements = append(statements, strings.Join(targets, ", ")+" = "+r.Expr)
	}
	inputs := slices.Sorted(maps.Keys(c.Operands))
	k, err := elemwise.NewKernel(strings.Join(inputs, ", ")+" -> "+strings.Join(outputs, ", "), strings.Join(statements, "\n"))
	noError(t, err)
	got, err := k.CallAll(c.upload(t, inputs)...)
	noError(t, err)
	return got
}

func (c numpyCase) upload(t *testing.T, names []string) (operands []any) {
	t.Helper()
	for _, name := range names {
		a := c.Operands[name]
		operands = append(operands, must(elemwise.FromBytes(dev, fixture.Type(t, a.Type), a.Data, elemwise.OrderC, a.Shape...)))
	}
	return operands
}

// compare reports the elements that are too far from NumPy's, and returns the worst error.
func (c numpyCase) compare(t *testing.T, r result, got *elemwise.Array) (worst float64) {
	t.Helper()
	as, data := fixture.Type(t, r.Want.Type), must(got.Bytes())
	if got.DType() != as {
		t.Errorf("%s is %v, want %v", r.Expr, got.DType(), as)
		return 0
	}
	wantTexts, gotTexts := fixture.Texts(as, r.Want.Data), fixture.Texts(as, data)
	if r.Ulps > 0 {
		for i, ulps := range r.errors(as, fixture.Numbers(as, data)) {
			if worst = max(worst, ulps); ulps <= r.Ulps {
				gotTexts[i] = wantTexts[i]
			} else {
				gotTexts[i] += fmt.Sprintf(", which is %.2g ulp off", ulps)
			}
		}
	}
	if slices.Equal(wantTexts, gotTexts) {
		return worst
	}

	const shown = 8
	want, wrong := map[string]string{}, map[string]string{}
	for i := 0; i < len(wantTexts) && len(wrong) < shown; i++ {
		if wantTexts[i] != gotTexts[i] {
			want[c.operandsAt(t, i)], wrong[c.operandsAt(t, i)] = wantTexts[i], gotTexts[i]
		}
	}
	t.Errorf("%s, at the first few that differ (-NumPy +got):\n%s", r.Expr, cmp.Diff(want, wrong))
	return worst
}

func (c numpyCase) operandsAt(t *testing.T, i int) (text string) {
	t.Helper()
	for _, name := range []string{"a", "b", "c", "n"} {
		if a, given := c.Operands[name]; given {
			as := fixture.Type(t, a.Type)
			text += " " + name + "=" + fixture.Texts(as, a.Data[i*as.Size():][:as.Size()])[0]
		}
	}
	return text[1:]
}

// errors returns how many ulps off each element is.
func (r result) errors(t dtype.Type, got []complex128) []float64 {
	yardstick := append(fixture.Numbers(t, r.Yardstick.Data), make([]complex128, len(got))...)
	errs := make([]float64, len(got))
	for i, want := range fixture.Numbers(t, r.Want.Data) {
		errs[i] = ulpsOff(t, want, got[i], real(yardstick[i]))
	}
	for k, better := range fixture.Numbers(t, r.Better.Values.Data) {
		i := r.Better.At[k]
		errs[i] = min(errs[i], ulpsOff(t, better, got[i], real(yardstick[i])))
	}
	for _, i := range r.Unmeasurable {
		errs[i] = 0
	}
	return errs
}

var formats = map[dtype.Type]struct{ bits, leastExponent int }{
	dtype.Float16: {11, -24}, dtype.BFloat16: {8, -133}, dtype.Float32: {24, -149}, dtype.Float64: {53, -1074},
}

// ulpsOff counts in ulps of want's modulus, or of the yardstick. It is infinite if a part
// differs in being NaN or infinite, or in the sign of a zero.
func ulpsOff(t dtype.Type, want, got complex128, yardstick float64) float64 {
	var size, distance float64
	for _, part := range [][2]float64{{real(want), real(got)}, {imag(want), imag(got)}} {
		switch w, g := part[0], part[1]; {
		case math.IsNaN(w) && math.IsNaN(g), math.IsInf(w, 0) && w == g:
		case math.IsNaN(w - g), math.IsInf(w-g, 0), w == g && math.Signbit(w) != math.Signbit(g):
			return math.Inf(1)
		default:
			size, distance = math.Hypot(size, w), math.Hypot(distance, w-g)
		}
	}
	format := formats[t.Real()]
	_, exponent := math.Frexp(min(max(size, yardstick, math.SmallestNonzeroFloat64), math.MaxFloat64))
	return math.Ldexp(distance, -max(exponent-format.bits, format.leastExponent))
}

// answeredByNumPy leaves out the random draws, which random_test.go has answers for.
func answeredByNumPy() []codegen.Function {
	return slices.DeleteFunc(codegen.Functions(), func(f codegen.Function) bool { return f.Group == "Random numbers" })
}

// TestEachReadyKernelAgreesWithNumPy runs each on the first of a few types that it takes.
func TestEachReadyKernelAgreesWithNumPy(t *testing.T) {
	cases := slices.DeleteFunc(fixture.Load[[]numpyCase](t), func(c numpyCase) bool {
		return !slices.Contains([]string{"unary float32", "binary float32", "unary int32", "binary int32"}, c.Name)
	})
	slices.Reverse(cases)
	for _, f := range fixture.Sample(12, answeredByNumPy()) {
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			for _, c := range cases {
				first := slices.IndexFunc(c.Results, func(r result) bool { return r.Function == f.Name })
				if first < 0 {
					continue
				}
				names := strings.Split(strings.Trim(strings.TrimPrefix(c.Results[first].Expr, f.Name), "()"), ", ")
				outputs, err := elemwise.Ufunc(f.Name).CallAll(c.upload(t, names)...)
				noError(t, err)
				for part, got := range outputs {
					c.compare(t, c.Results[first+part], got)
				}
				return
			}
			t.Error("NumPy's answers lack it")
		})
	}
}

func TestTheAnswersCoverEveryFunctionOnEachOfItsTypes(t *testing.T) {
	tried := map[string]bool{}
	for _, c := range fixture.Load[[]numpyCase](t) {
		for _, r := range c.Results {
			tried[r.Function+" "+c.Operands["a"].Type] = true
		}
	}
	for _, f := range answeredByNumPy() {
		for _, as := range f.Types {
			if key := f.Name + " " + as.String(); !tried[key] {
				t.Errorf("they lack %s", key)
			}
		}
	}
}
