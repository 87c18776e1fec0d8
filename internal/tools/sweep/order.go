package sweep

import (
	"fmt"
	"math/rand/v2"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/operand"
)

const (
	// FullElements keeps a case within milliseconds, and the largest ones beyond a GPU's cache.
	FullElements = 1 << 24

	minElements, maxElements = 1 << 8, 1 << 36
)

var realTypes = []dtype.Type{
	dtype.Bool, dtype.Uint8, dtype.Int16, dtype.Float16, dtype.BFloat16,
	dtype.Int32, dtype.Float32, dtype.Int64, dtype.Float64,
}

// An orderClass is a family of calls that sort, select or search.
type orderClass struct {
	name  string
	count int
	types []dtype.Type
	call  func(*orderDraw) kernelfile.Entry
}

var orderClasses = []orderClass{
	{"sort", 18, realTypes, sorting},
	{"argsort", 18, realTypes, argsorting},
	{"topk", 9, realTypes, topK},
	{"sortslice", 9, realTypes, sortSlice},
	{"median", 9, realTypes, median},
	{"quantile", 9, realTypes[1:], quantiles}, // NumPy has no quantiles of bools
	{"partition", 9, realTypes, partition},
	{"searchsorted", 9, realTypes, searchSorted},
	{"small", 9, realTypes[1:], smallCall},
}

// Order returns a seed's cases of the functions that sort, select and search, named CLASS_TYPE_N.
// But for the small ones, each has from about a quarter of the elements to all of them.
func Order(seed uint64, elements int) ([]kernelfile.Entry, error) {
	if elements < minElements || elements > maxElements {
		return nil, fmt.Errorf("a case must have from %d to %d elements, not %d", minElements, maxElements, elements)
	}
	var entries []kernelfile.Entry
	for _, c := range orderClasses {
		rng := stream(seed, c.name)
		types, lengths := deal(rng, c.count, c.types), deal(rng, c.count, rowLengths)
		places, kinds := deal(rng, c.count, axisPlaces), deal(rng, c.count, dataKinds)
		for i, t := range types {
			d := &orderDraw{draw: &draw{Rand: rng, dtype: t, elements: elements}, place: places[i], kind: kinds[i]}
			d.elements = d.logUniform(elements/4, elements)
			d.length = min(lengths[i](d.draw), d.elements)
			entry := c.call(d)
			entry.Name = fmt.Sprintf("%s_%s_%d", c.name, t, i+1)
			entries = append(entries, entry)
		}
	}
	return append(entries, kernelfile.Entry{
		Name:       "small_float32_1000",
		Definition: giving("out[n]", "sort(x)"),
		Operands:   map[string]string{"x": "float32[1000]"},
	}), nil
}

// deal returns the choices in a random order, and again until there are enough, so that even a
// small class has all of them.
func deal[T any](rng *rand.Rand, count int, choices []T) (dealt []T) {
	for len(dealt) < count {
		for _, i := range rng.Perm(len(choices)) {
			dealt = append(dealt, choices[i])
		}
	}
	return dealt[:count]
}

// giving returns the kernel that computes one output from rows x.
// testdata/bench/harness/cases.py must know each expression, to give the peers the same work.
func giving(output, expression string) kernelfile.Definition {
	return kernelfile.Definition{Args: "x[n] -> " + output, Body: "out = " + expression}
}

func sorting(d *orderDraw) kernelfile.Entry { return d.alongRows(giving("out[n]", "sort(x)")) }

func argsorting(d *orderDraw) kernelfile.Entry {
	hasSign := d.dtype.Kind() == dtype.Float || d.dtype.Kind() == dtype.Signed
	if hasSign && d.oneIn(3) {
		return d.alongRows(giving("out[n]", "argsort(-abs(x))"))
	}
	return d.alongRows(giving("out[n]", "argsort(x)"))
}

func topK(d *orderDraw) kernelfile.Entry {
	entry := d.alongRows(kernelfile.Definition{Ufunc: "topk"})
	entry.Dim = map[string]int{"k": d.rank()}
	return entry
}

func sortSlice(d *orderDraw) kernelfile.Entry {
	sorted := pick(d.draw, "sort(x)[::-1]", "sort(x)", "argsort(x)")
	return d.alongRows(giving("out[k]", fmt.Sprintf("%s[:%d]", sorted, d.rank())))
}

func median(d *orderDraw) kernelfile.Entry { return d.alongRows(giving("out", "median(x)")) }

func quantiles(d *orderDraw) kernelfile.Entry {
	// NumPy's interpolation wraps round between integers that are more than half their range apart.
	if d.dtype.Kind() == dtype.Signed {
		d.limit = 1 << (8*d.dtype.Size() - 2)
	}
	const deciles = "0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9"
	q := pick(d.draw, "0.01, 0.99", "0.25, 0.5, 0.75", "0.5, 0.9, 0.99, 0.999", deciles)
	return d.alongRows(giving("out[m]", "quantile(x, ["+q+"])"))
}

func partition(d *orderDraw) kernelfile.Entry {
	function := pick(d.draw, "partition", "partition", "argpartition")
	kth := pick(d.draw, d.rank()-1, d.length/2)
	return d.alongRows(giving("out[n]", fmt.Sprintf("%s(x, %d)", function, kth)))
}

// searchSorted takes the length for that of the table.
func searchSorted(d *orderDraw) kernelfile.Entry {
	sought := d.pattern(0)
	table := operand.Pattern{Direction: operand.Ascending}
	if d.kind != constantData {
		table.Below = sought.Below
	}
	return kernelfile.Entry{
		Definition: kernelfile.Definition{
			Args: "table[k], x[n] -> out[n]",
			Body: pick(d.draw, "out = searchsorted(table, x)", "out = searchsorted(table, x, side='right')"),
		},
		Operands: map[string]string{
			"table": d.array(d.length) + table.String(),
			"x":     d.array(d.elements) + sought.String(),
		},
	}
}

// smallCall is one whose time is mostly its launches'.
func smallCall(d *orderDraw) kernelfile.Entry {
	d.elements = min(d.elements, pick(d.draw, 100, 1000, 10_000, 100_000, 100_000))
	if d.length > d.elements || d.oneIn(2) {
		d.length = d.elements
	}
	return pick(d.draw, sorting, sorting, argsorting, argsorting, topK, median, quantiles, searchSorted)(d)
}
