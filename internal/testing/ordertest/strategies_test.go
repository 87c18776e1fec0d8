package ordertest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// This file tries each strategy at the sizes round its limits, against a plain sort.

// trial is one call's rows, and what else it is given.
type trial struct {
	*testing.T
	*matrix
	scope  *elemwise.Scope
	random *rand.Rand
	n      int
	ran    map[string]bool // the kernels that its test has launched
}

func (t *trial) call(k *elemwise.Kernel, operands ...any) (results [][][]element) {
	operands = append([]any{t.array}, operands...)
	for _, kernel := range fixture.Must(k.Explain(operands...)).Kernels {
		t.ran[strings.TrimPrefix(strings.Fields(kernel.Variant)[0], "generic-")] = true
	}
	outputs, err := k.CallAll(append(operands, elemwise.On(t.scope))...)
	fixture.NoError(t, err)
	for _, out := range outputs {
		results = append(results, t.download(out))
	}
	return results
}

// family is a function, with the kernels that its trials must reach between them.
type family struct {
	try     func(t *trial)
	kernels string
	onCPU   []use // since each takes several compiles. A GPU gets every type and layout, and -short the first of these
}

type use struct {
	dtype.Type
	layout
}

var lengths = []int{
	1, 2, 3, 15, 16, 17, 33, 64, 100, 511, 513, 1000, 2049, 4096, 4097, 4608, 8192, 8193, 16385, 20000, 70001,
}

func (f family) run(t *testing.T) {
	t.Helper()
	t.Parallel()
	uses := f.onCPU[:fixture.SampleSize(len(f.onCPU), 1)]
	if !devicetest.IsThinned() {
		uses = nil
		for _, of := range dtype.All() {
			if of.Kind() != dtype.Complex {
				uses = append(uses, use{of, asRows}, use{of, layout(1 + of%2)})
			}
		}
	}
	for _, u := range uses {
		t.Run(fmt.Sprint(u.Type, "-", u.layout), func(t *testing.T) {
			t.Parallel()
			ran := f.runAll(t, u)
			missing := slices.DeleteFunc(strings.Fields(f.kernels), func(kernel string) bool { return ran[kernel] })
			if diff := cmp.Diff([]string{}, missing); diff != "" && u.Size() > 2 {
				t.Errorf("kernels that no trial reached:\n%s", diff)
			}
		})
	}
}

func (f family) runAll(t *testing.T, u use) map[string]bool {
	t.Helper()
	random, ran := rand.New(rand.NewPCG(26, uint64(u.Type))), map[string]bool{}
	sizes, rounds, elements := slices.Concat(lengths, []int{1<<19 + 77}), 3, 1<<18
	if devicetest.IsThinned() {
		sizes, rounds, elements = lengths, fixture.SampleSize(3, 2), 1<<13
	}
	for i, n := range slices.Repeat(sizes, rounds) {
		count := 1 + random.IntN(max(elements/n, 2))>>random.IntN(6)
		switch {
		case u.layout == withManyAxes && (n > 10000 || devicetest.IsThinned() && n > 100 && n != 4097):
			continue
		case u.layout == withManyAxes:
			count = 128
		case u.layout == asColumns:
			count++
		}

		// The rows of a call share its passes, so as a rule they have one kind of data.
		rows, pattern, isMixed := make([][]element, count), i+i/len(sizes), random.IntN(4) == 0
		for r := range rows {
			rows[r] = kindOfElements{u.Type}.newRow(random, pattern, n)
			if isMixed {
				pattern++
			}
		}
		scope := elemwise.NewScope(dev)
		f.try(&trial{t, newMatrix(scope, u.Type, rows, u.layout), scope, random, n, ran})
		fixture.NoError(t, scope.Close())
	}
	return ran
}

func TestSortsOfAnyLength(t *testing.T) {
	kernel := elemwise.MustKernel("x[n] -> v[n]", "v = sort(x)")
	onCPU := []use{{dtype.Float32, asRows}, {dtype.Int64, asRows}, {dtype.Float64, asColumns}, {dtype.Float16, asRows}}
	family{kernels: "network histogram pass", onCPU: onCPU, try: func(t *trial) {
		got := t.call(kernel)
		for r, row := range t.rows {
			wantRow(t.T, fmt.Sprint("row ", r, " of ", t.matrix), gathered(row, t.argsort(row)), got[0][r], t.same)
		}
	}}.run(t)
}

func TestSlicesOfSorts(t *testing.T) {
	kernel := elemwise.MustKernel("x[n], a, b -> v[m], i[m]", "v = sort(x)[a:b]; i = argsort(x)[a:b]")
	onCPU := []use{{dtype.Float32, asRows}, {dtype.Float64, asColumns}, {dtype.Int32, withManyAxes}, {dtype.Int8, asRows}}
	family{kernels: "network histogram pass filter select partition", onCPU: onCPU, try: func(t *trial) {
		few := func(limit int) int { return 1 + t.random.IntN(min(limit, t.n))>>t.random.IntN(3) }
		k, middle, n := few(t.n/4+1), t.random.IntN(t.n), t.n
		windows := [][2]int{
			{0, n}, {0, few(20)}, {n - few(20), n}, {0, few(2500)}, {n - few(2500), n - 1}, {0, k}, {n - k, n},
			{middle, middle + 1}, {middle, min(middle+few(2), n)}, {middle, min(middle+k, n)}, {n / 8 * 3, n / 8 * 5},
		}
		orders := make([][]element, len(t.rows))
		for r, row := range t.rows {
			orders[r] = t.argsort(row)
		}

		for _, w := range windows {
			if devicetest.IsThinned() && t.random.IntN(3) > 0 {
				continue
			}
			got := t.call(kernel, w[0], w[1])
			for r, row := range t.rows {
				what, want := fmt.Sprint("ranks ", w, " of row ", r, " of ", t.matrix), orders[r][w[0]:w[1]]
				wantRow(t.T, "indices of "+what, want, got[1][r], equal)
				wantRow(t.T, "values of "+what, gathered(row, want), got[0][r], t.same)
			}
		}
	}}.run(t)
}

func TestPartitions(t *testing.T) {
	kernel := elemwise.MustKernel("x[n], kth[k] -> v[n], i[n]", "v = partition(x, kth); i = argpartition(x, kth)")
	onCPU := []use{{dtype.Float32, asRows}, {dtype.Int64, asColumns}}
	family{kernels: "network select partition", onCPU: onCPU, try: func(t *trial) {
		kth := make([]int64, []int{1, 1, 2, 4, 5}[t.random.IntN(5)])
		for i := range kth {
			kth[i] = int64([]int{0, t.n - 1, t.random.IntN(t.n), t.n / 2}[t.random.IntN(4)])
		}
		got := t.call(kernel, kth)
		for r, row := range t.rows {
			what, values, indices := fmt.Sprint("kth ", kth, " of row ", r, " of ", t.matrix), got[0][r], got[1][r]
			order := t.argsort(row)
			wantRow(t.T, "all the indices of "+what, slices.Sorted(slices.Values(order)), slices.Sorted(slices.Values(indices)), equal)
			wantRow(t.T, "values of "+what, gathered(row, indices), values, t.same)
			for _, k := range kth {
				isBefore := func(x element) bool { return t.compare(x, row[order[k]]) < 0 }
				isAfter := func(x element) bool { return t.compare(x, row[order[k]]) > 0 }
				if slices.ContainsFunc(values[:k+1], isAfter) || slices.ContainsFunc(values[k:], isBefore) {
					t.Fatalf("%s: an element is on the wrong side of %d", what, k)
				}
			}
		}
	}}.run(t)
}

func TestQuantilesAreTheRowsElements(t *testing.T) {
	kernel := elemwise.MustKernel("x[n], q[k] -> low[k], high[k]",
		"low = nanquantile(x, q, method='lower'); high = nanquantile(x, q, method='higher')")
	onCPU := []use{{dtype.Float32, asRows}, {dtype.Int64, asColumns}, {dtype.Float64, withManyAxes}}
	family{kernels: "network select picks", onCPU: onCPU, try: func(t *trial) {
		q := make([]float64, []int{1, 1, 3, 4, 9, 13, 40}[t.random.IntN(7)])
		for i := range q {
			q[i] = []float64{0, 1, 0.5, t.random.Float64(), t.random.Float64()}[t.random.IntN(5)]
		}
		got := t.call(kernel, q)
		for r, row := range t.rows {
			sorted := gathered(row, t.argsort(row))
			count := max(sort.Search(t.n, func(i int) bool { return t.isNaN(sorted[i]) }), 1)
			for i, round := range []func(float64) float64{math.Floor, math.Ceil} {
				var want []element
				for _, fraction := range q {
					want = append(want, sorted[int(round(fraction*float64(count-1)))])
				}
				isEqual := func(a, b element) bool { return t.compare(a, b) == 0 }
				wantRow(t.T, fmt.Sprint("quantiles ", q, " of row ", r, " of ", t.matrix), want, got[i][r], isEqual)
			}
		}
	}}.run(t)
}

func TestSearches(t *testing.T) {
	kernel := elemwise.MustKernel("x[n], v[m] -> left[m], right[m]",
		"left = searchsorted(x, v); right = searchsorted(x, v, side='right')")
	onCPU := []use{{dtype.Float32, asRows}, {dtype.Int64, asColumns}}
	family{kernels: "search", onCPU: onCPU, try: func(t *trial) {
		m := []int{1, 40, 300, 1025, 20000, 1 << 20}[t.random.IntN(6)]
		if devicetest.IsThinned() || len(t.rows) > 1 {
			m = min(m, 1+40000/len(t.rows))
		}
		wanted := make([][]element, len(t.rows))
		for r, row := range t.rows {
			slices.SortFunc(row, t.compare)
			wanted[r] = t.newRow(t.random, t.random.IntN(2), m)
			for i := 0; i < m; i += 2 {
				wanted[r][i] = row[t.random.IntN(t.n)]
			}
		}
		shape := t.array.Shape()
		shape[len(shape)-1] = m
		fixture.NoError(t, t.array.CopyFrom(newMatrix(t.scope, t.Type, t.rows, asRows).array.Reshape(t.array.Shape()...)))

		got := t.call(kernel, newMatrix(t.scope, t.Type, wanted, asRows).array.Reshape(shape...))
		for r, row := range t.rows {
			for side := range 2 {
				want := make([]element, m)
				for j, x := range wanted[r] {
					want[j] = element(sort.Search(t.n, func(i int) bool { return t.compare(row[i], x) >= side }))
				}
				wantRow(t.T, fmt.Sprint("side ", side, " of row ", r, " of ", t.matrix), want, got[side][r], equal)
			}
		}
	}}.run(t)
}
