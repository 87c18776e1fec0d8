package ordertest_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// This file makes rows of any real type for the strategies' tests, and has NumPy's order of their elements in plain Go.

// element has its bits in the low bytes.
type element uint64

// kindOfElements says how to read some.
type kindOfElements struct{ dtype.Type }

var infinities = map[dtype.Type]element{
	dtype.Float16: 0x7c00, dtype.BFloat16: 0x7f80, dtype.Float32: 0x7f800000, dtype.Float64: 0x7ff0000000000000,
}

func (k kindOfElements) sign() element { return 1 << (8*k.Size() - 1) }

func (k kindOfElements) isNaN(x element) bool {
	return k.Kind() == dtype.Float && x&^k.sign() > infinities[k.Type]
}

// number returns a float that orders as x does. A half type's is not x itself.
func (k kindOfElements) number(x element) float64 {
	switch {
	case k.Type == dtype.Float64:
		return math.Float64frombits(uint64(x))
	case k.Type == dtype.Float32:
		return float64(math.Float32frombits(uint32(x)))
	case x&k.sign() != 0:
		return -float64(x &^ k.sign())
	}
	return float64(x)
}

func (k kindOfElements) compare(a, b element) int {
	switch unused := 64 - 8*k.Size(); {
	case k.Kind() == dtype.Signed:
		return cmp.Compare(int64(a)<<unused, int64(b)<<unused)
	case k.Kind() != dtype.Float:
		return cmp.Compare(a, b)
	case k.isNaN(a) && k.isNaN(b):
		return 0
	case k.isNaN(a):
		return 1
	case k.isNaN(b):
		return -1
	}
	return cmp.Compare(k.number(a), k.number(b))
}

// same is for an element that has been through a body, which gives a half type's NaN other bits.
func (k kindOfElements) same(a, b element) bool {
	return a == b || k.Size() == 2 && k.isNaN(a) && k.isNaN(b)
}

func (k kindOfElements) argsort(row []element) []element {
	order := make([]element, len(row))
	for i := range order {
		order[i] = element(i)
	}
	slices.SortFunc(order, func(i, j element) int { return cmp.Or(k.compare(row[i], row[j]), cmp.Compare(i, j)) })
	return order
}

func gathered(row, indices []element) []element {
	picked := make([]element, len(indices))
	for i, index := range indices {
		picked[i] = row[index]
	}
	return picked
}

// newRow draws one from some kinds of data, which between them take every short cut and defeat it.
func (k kindOfElements) newRow(random *rand.Rand, pattern, n int) []element {
	sign, mask := k.sign(), 2*k.sign()-1
	if k.Type == dtype.Bool {
		mask = 1
	}
	infinity := infinities[k.Type]
	edges := []element{0, sign, 1, sign | 1, mask, sign - 1, infinity, sign | infinity, infinity + 1, sign | infinity + 2}
	first, shift := element(random.Uint64()), random.IntN(8*k.Size())
	draws := []func() element{
		func() element { return element(random.Uint64()) },
		func() element { return edges[random.IntN(len(edges))] },
		func() element { return first },
		func() element { return first + element(random.IntN(3)) },
		func() element { return first ^ element(random.IntN(1000))<<shift },
		func() element { return element(random.IntN(2000) - 1000) },
	}

	row := make([]element, n)
	for i := range row {
		row[i] = draws[pattern%patterns%len(draws)]() & mask
	}
	if pattern%patterns >= len(draws) {
		slices.SortFunc(row, k.compare)
	}
	if pattern%patterns > len(draws) {
		slices.Reverse(row)
	}
	return row
}

// patterns counts those of newRow. The last two are in order, and reversed.
const patterns = 8

// matrix is some rows, here and on the device.
type matrix struct {
	kindOfElements
	rows  [][]element
	array *elemwise.Array
}

// A layout is how the rows lie in the device's memory.
type layout int

const (
	asRows layout = iota
	asColumns
	withManyAxes // which only a table can describe. There must be 128 rows
)

func newMatrix(on elemwise.Place, t dtype.Type, rows [][]element, l layout) *matrix {
	var data []byte
	for _, x := range slices.Concat(rows...) {
		data = binary.LittleEndian.AppendUint64(data, uint64(x))[:len(data)+t.Size()]
	}
	n := len(rows[0])
	a := fixture.Must(elemwise.FromBytes(on, t, data, elemwise.OrderC, len(rows), n))
	switch l {
	case asColumns:
		a = fixture.Must(a.Copy(elemwise.OrderF))
	case withManyAxes:
		gaps := fixture.Must(elemwise.Empty(on, t, 3, 2, 3, 2, 3, 2, 3, n)).Slice(":2, ::-1, :2, ::-1, :2, ::-1, :2")
		fixture.Must(0, gaps.CopyFrom(a.Reshape(2, 2, 2, 2, 2, 2, 2, n)))
		a = gaps
	}
	return &matrix{kindOfElements{t}, rows, a}
}

func (m *matrix) String() string {
	return fmt.Sprintf("%s of shape %v and strides %v", m.Type, m.array.Shape(), m.array.Strides())
}

// download returns the rows of a result.
func (m *matrix) download(a *elemwise.Array) [][]element {
	var all []element
	for bytes := range slices.Chunk(fixture.Must(a.Bytes()), a.DType().Size()) {
		var word [8]byte
		copy(word[:], bytes)
		all = append(all, element(binary.LittleEndian.Uint64(word[:])))
	}
	rows, n := make([][]element, len(m.rows)), len(all)/len(m.rows)
	for i := range rows {
		rows[i] = all[i*n:][:n]
	}
	return rows
}

// wantRow shows only the first few elements from where two differ, since rows are long.
func wantRow(t *testing.T, what string, want, got []element, same func(a, b element) bool) {
	t.Helper()
	if slices.EqualFunc(want, got, same) {
		return
	}
	at := 0
	for at < min(len(want), len(got)) && same(want[at], got[at]) {
		at++
	}
	few := func(row []element) []element { return row[at:min(at+8, len(row))] }
	t.Fatalf("%s, from %d of %d on (-want +got):\n%s", what, at, len(want), gocmp.Diff(few(want), few(got)))
}

func equal(a, b element) bool { return a == b }
