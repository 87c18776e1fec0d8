package tiletest_test

import (
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// outside fills the parts of a base that are in no view. The bodies that check their input fault on it.
const outside = 99

// formula is a kernel, and the same in Go.
type formula struct {
	kernel  *elemwise.Kernel
	names   string // of the arrays that it is given, where a mask is "where"
	options []any
	faults  bool // if its first operand has the value outside
	// inGo gets each operand's part of one core, or all its elements if there are no cores.
	inGo func(rows [][]float64)
}

// trial is the layouts of one call.
type trial struct {
	axes  []int // along a core
	views []view
}

// class is a family of calls that should get one kind of variant.
type class struct {
	formula
	draw    func(dice) trial
	variant variant
	// Each entry has the operands' types, of which the last repeats. A thinned run takes only the first entry.
	types  []string
	values func(d dice, t dtype.Type, into []float64) // from 1 to 11, if it is nil
}

func checkClasses(t *testing.T, classes map[string]class) {
	t.Helper()
	for name, c := range fixture.SampleMap(max(1, len(classes)/4), classes) {
		variants, trials := 3, 8
		if isThinned() {
			c.types, variants, trials = c.types[:1], 1, 4
		}
		if testing.Short() {
			trials = 1
		}
		for _, list := range c.types {
			t.Run(name+"/"+list, func(t *testing.T) {
				t.Parallel()
				r := run{c, open(t), dice{rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(t.Name()))), 0))}, nil}
				for names, i := strings.Fields(list), 0; i < len(strings.Fields(c.names)); i++ {
					r.dtypes = append(r.dtypes, must(dtype.Parse(names[min(i, len(names)-1)])))
				}
				groups := r.drawByVariant()
				if len(groups) == 0 {
					t.Fatalf("no layout gets %v", c.variant)
				}
				for _, group := range groups[:min(variants, len(groups))] {
					r.checkGroup(t, group[:min(trials, len(group))])
				}
			})
		}
	}
}

// run is a class with one list of types.
type run struct {
	class
	dev    *device
	dice   dice
	dtypes []dtype.Type
}

// drawByVariant groups trials by their source, with the largest group first, so that each compile serves many.
func (r run) drawByVariant() (groups [][]trial) {
	var sources []string
	for range 48 {
		tr := r.draw(r.dice)
		bases := make([]*elemwise.Array, len(tr.views))
		for i, size := range tr.sizes() {
			bases[i] = elemwise.Placeholder(r.dtypes[i], size)
		}
		source := must(r.kernel.Source(r.args(tr, bases)...))
		if i := slices.Index(sources, source); i >= 0 {
			groups[i] = append(groups[i], tr)
		} else if r.variant.matches(source) {
			sources, groups = append(sources, source), append(groups, []trial{tr})
		}
	}
	slices.SortStableFunc(groups, func(a, b []trial) int { return len(b) - len(a) })
	return groups
}

func (r run) checkGroup(t *testing.T, group []trial) {
	t.Helper()
	for _, tr := range group {
		r.check(t, tr, false)
	}
	if testing.Short() {
		return
	}
	// These calls have the last one's shapes and strides, so they may be given its plan.
	last := group[len(group)-1]
	moved, apart := trial{last.axes, slices.Clone(last.views)}, trial{last.axes, slices.Clone(last.views)}
	for i, v := range last.views {
		moved.views[i], apart.views[i].shares = v.moved(16), false
	}
	r.check(t, moved, false)
	if slices.ContainsFunc(last.views, func(v view) bool { return v.shares }) {
		r.check(t, apart, false)
		r.check(t, last, false)
	}
	if r.faults {
		r.check(t, last, true)
	}
}

func (tr trial) base(operand int) int {
	if tr.views[operand].shares {
		return 0
	}
	return operand
}

// sizes returns that of each operand's own base, which is 0 if it is in another's.
func (tr trial) sizes() []int {
	sizes := make([]int, len(tr.views))
	for i, v := range tr.views {
		_, high := v.Bounds()
		sizes[tr.base(i)] = max(sizes[tr.base(i)], high+1+v.Offset%7)
	}
	return sizes
}

func (r run) args(tr trial, bases []*elemwise.Array) []any {
	args := slices.Clone(r.options)
	for i, name := range strings.Fields(r.names) {
		v := tr.views[i]
		if a := bases[tr.base(i)].AsStrided(v.Shape, v.Strides, v.Offset); name == "where" {
			args = append(args, elemwise.Where(a))
		} else {
			args = append(args, elemwise.Named(name, a))
		}
	}
	if tr.axes != nil {
		args = append(args, elemwise.Axis(tr.axes...))
	}
	return args
}

// check compares the whole of every base, so that a store outside an output shows.
// If spoilt, one element should make the call fault instead.
func (r run) check(t *testing.T, tr trial, spoilt bool) {
	t.Helper()
	memory, places := r.fill(tr)
	if spoilt {
		memory[0][places[0][r.dice.IntN(len(places[0]))]] = outside
	}
	bases := make([]*elemwise.Array, len(memory))
	for i, values := range memory {
		base := must(elemwise.FromBytes(r.dev.Device, r.dtypes[i], encode(r.dtypes[i], values), elemwise.OrderC, len(values)))
		defer base.Close()
		bases[i] = base
	}
	noError(t, r.kernel.Run(r.args(tr, bases)...))
	r.dev.wantVariant(t, r.variant)
	if spoilt {
		if err := bases[tr.base(len(bases)-1)].Wait(t.Context()); !errors.Is(err, elemwise.ErrFault) {
			t.Errorf("%v: got %v, want a fault", tr, err)
		}
		return
	}
	r.runInGo(tr, memory, places)
	for i, want := range memory {
		got, err := bases[i].Bytes()
		if err != nil {
			t.Fatalf("%s, %v: %v", r.dev.variant, tr, err)
		}
		if diff := difference(r.dtypes[i], want, got); diff != "" {
			t.Fatalf("%s, %v: base %d differs %s", r.dev.variant, tr, i, diff)
		}
	}
}

// fill returns the values of each base, and where each operand's are, a core at a time.
func (r run) fill(tr trial) (memory [][]float64, places [][]int) {
	for _, size := range tr.sizes() {
		memory = append(memory, slices.Repeat([]float64{outside}, size))
	}
	for i, v := range tr.views {
		if len(v.Shape) == len(tr.views[0].Shape) {
			places = append(places, v.places(tr.axes))
		} else {
			places = append(places, v.places(nil))
		}
		values := make([]float64, len(places[i]))
		switch {
		case r.values != nil && (i == 0 || tr.base(i) == 0 || !r.isOutput(i)):
			r.values(r.dice, r.dtypes[i], values)
		case r.dtypes[i] == dtype.Bool:
			fillBetween(r.dice, values, 0, 1)
		default:
			fillBetween(r.dice, values, 1, 11)
		}
		scatter(memory[tr.base(i)], places[i], values)
	}
	return memory, places
}

func (r run) isOutput(operand int) bool {
	return slices.Contains(r.kernel.Outputs(), strings.Fields(r.names)[operand])
}

func (r run) runInGo(tr trial, memory [][]float64, places [][]int) {
	operands, rows, cores := make([][]float64, len(places)), make([][]float64, len(places)), 1
	for i := range operands {
		base := memory[tr.base(i)]
		operands[i] = make([]float64, len(places[i]))
		for j, place := range places[i] {
			operands[i][j] = base[place]
		}
	}
	for _, n := range without(tr.views[0].Shape, tr.axes) {
		if tr.axes != nil {
			cores *= n
		}
	}
	for core := range cores {
		for i, values := range operands {
			n := len(values) / cores
			rows[i] = values[core*n:][:n]
		}
		r.inGo(rows)
	}
	for i, values := range operands {
		if r.isOutput(i) {
			scatter(memory[tr.base(i)], places[i], values)
		}
	}
}

func scatter(base []float64, places []int, values []float64) {
	for i, place := range places {
		base[place] = values[i]
	}
}
