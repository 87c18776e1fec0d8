package sweep

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/x448/float16"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/internal/tools/bench"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

var noError = fixture.NoError

func generate(t *testing.T, seed uint64, minBytes int) []Case {
	t.Helper()
	cases, err := Generate(seed, minBytes)
	noError(t, err)
	return cases
}

func text(cases []Case) string {
	var b strings.Builder
	for _, c := range cases {
		b.WriteString(c.String())
	}
	return b.String()
}

var randomArray = regexp.MustCompile(`^(\w+\d)\[([\d,]+)\]`)

// arrayOf reads the type and shape of the array behind an operand, unless it is a view of another.
func arrayOf(t *testing.T, operand string) (element dtype.Type, shape []int) {
	t.Helper()
	m := randomArray.FindStringSubmatch(operand)
	if m == nil {
		return 0, nil
	}
	element, err := dtype.Parse(m[1])
	noError(t, err)
	for size := range strings.SplitSeq(m[2], ",") {
		n, err := strconv.Atoi(size)
		noError(t, err)
		shape = append(shape, n)
	}
	return element, shape
}

func TestSeeds(t *testing.T) {
	first := generate(t, 1, FullBytes)
	if diff := cmp.Diff(text(first), text(generate(t, 1, FullBytes))); diff != "" {
		t.Errorf("one seed gave two files (-first +second):\n%s", diff)
	}
	for i, c := range generate(t, 2, FullBytes) {
		if maps.Equal(c.Operands, first[i].Operands) {
			t.Errorf("seeds 1 and 2 both give %s the operands %v", c.Name, c.Operands)
		}
	}
}

func TestBadSize(t *testing.T) {
	_, err := Generate(1, 100)
	if diff := cmp.Diff("the size of a case must be from 65536 to 1099511627776 bytes, not 100", fmt.Sprint(err)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSpread(t *testing.T) {
	want := map[string]map[int]int{"fusedrows": {2: 5, 4: 5, 8: 5}}
	for name := range strings.FieldsSeq("broadcast transposed shortswap permuted shortinner oddinner misaligned stepped reversed stencil") {
		want[name] = map[int]int{1: 4, 2: 4, 4: 4, 8: 4, 16: 4}
	}
	for name := range strings.FieldsSeq("primerows shortrows longrows tall columns fewlong middle apart scanrows scancolumns") {
		want[name] = map[int]int{1: 3, 2: 3, 4: 3, 8: 3, 16: 3}
	}
	for seed := range uint64(5) {
		elementSizes, ranks := map[string]map[int]int{}, map[int]bool{}
		for _, c := range generate(t, seed, FullBytes) {
			if c.Bytes < 256e6 || c.Bytes > 640e6 {
				t.Errorf("seed %d: %s moves %d bytes", seed, c.Name, c.Bytes)
			}
			parts := strings.Split(c.Name, "_")
			named, err := dtype.Parse(parts[1])
			noError(t, err)
			if elementSizes[parts[0]] == nil {
				elementSizes[parts[0]] = map[int]int{}
			}
			elementSizes[parts[0]][named.Size()]++
			for _, operand := range c.Operands {
				if element, shape := arrayOf(t, operand); shape != nil {
					ranks[len(shape)] = true
					if element != named || layout.Size(shape)*element.Size() > 2e9 {
						t.Errorf("seed %d: %s has the operand %s", seed, c.Name, operand)
					}
				}
			}
		}
		if diff := cmp.Diff(want, elementSizes); diff != "" {
			t.Errorf("seed %d: cases by class and element size (-want +got):\n%s", seed, diff)
		}
		if diff := cmp.Diff([]int{1, 2, 3, 4, 5, 6}, slices.Sorted(maps.Keys(ranks))); diff != "" {
			t.Errorf("seed %d: ranks (-want +got):\n%s", seed, diff)
		}
	}
}

func TestEveryCaseOfTheFileRenders(t *testing.T) {
	file, err := kernelfile.Read("sweep.toml", strings.NewReader(text(generate(t, 1, FullBytes))))
	noError(t, err)
	if len(file.Entries) != 365 {
		t.Errorf("%d cases, want 365", len(file.Entries))
	}
	for _, e := range file.Entries {
		job, err := workload.Check(e)
		noError(t, err)
		operands, err := job.Placeholders()
		noError(t, err)
		if _, err := job.Kernel.Source(operands.Args()...); err != nil {
			t.Errorf("%s: %v", e.Name, err)
		}
	}
}

func TestFloat16SumsStayFinite(t *testing.T) {
	a, err := workload.NewTiles(devicetest.Open(t)).Random("a", dtype.Float16, float16Terms)
	noError(t, err)
	terms, err := elemwise.ToSlice[dtype.F16](a)
	noError(t, err)
	var sum, low, high float64
	for _, term := range terms {
		sum += float64(float16.Frombits(uint16(term)).Float32())
		low, high = min(low, sum), max(high, sum)
	}
	// A longer sum is scaled down, and has up to this many times the terms.
	const longer, largest = maxCaseScale * FullBytes / 2 / float16Terms, 65504
	if widest := high - low; widest > largest/4 || widest*longer*float16Scale > largest/4 {
		t.Errorf("a run of the data sums to %v, which is too near to overflow", widest)
	}
}

// A compile takes the CPU device about a second, so only a few cases run.
func TestTinyCasesPassTheCheck(t *testing.T) {
	b := bench.New(devicetest.Open(t))
	t.Cleanup(func() { noError(t, b.Close()) })

	cases := generate(t, 1, TinyBytes)
	for _, name := range fixture.Sample(1, []string{"permuted_uint8", "stepped_uint8", "stencil_float16", "fusedrows_float16", "apart_float16", "scancolumns_uint8"}) {
		t.Run(name, func(t *testing.T) {
			i := slices.IndexFunc(cases, func(c Case) bool { return strings.HasPrefix(c.Name, name) })
			if i < 0 {
				t.Fatal("there is no such case")
			}
			job, err := workload.Check(cases[i].Entry)
			noError(t, err)
			timing, err := b.Call(job)
			noError(t, err)
			// A placeholder's array has no end, so its last sector counts in full.
			if over := cases[i].Bytes - timing.Bytes; over < 0 || over >= 32*len(cases[i].Operands) {
				t.Errorf("the call moved %d bytes, and the sweep expected %d", timing.Bytes, cases[i].Bytes)
			}
			noError(t, b.Check(job))
		})
	}
}
