package difftest_test

import (
	"math/big"
	"slices"
)

// This file has the interpreter's numbers and arrays. Every number is whole, so one kind of
// arithmetic serves all types: compute exactly, and then wrap.

// value is a number, or an array. Views share cells, and a number's one cell never changes.
type value struct {
	typ     elemType
	shape   []int
	cells   []*big.Int // in C order
	isInput bool       // whether the cells are those of an argument that is never written
}

func scalar(t elemType, n *big.Int) value { return value{typ: t, cells: []*big.Int{n}} }

func integer(n int) value { return scalar(weak, big.NewInt(int64(n))) }

func truth(holds bool) *big.Int {
	if holds {
		return big.NewInt(1)
	}
	return new(big.Int)
}

func size(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// tabulate makes a value from each of its elements.
func tabulate(t elemType, shape []int, element func(i int) *big.Int) value {
	v := value{typ: t, shape: shape, cells: make([]*big.Int, size(shape))}
	for i := range v.cells {
		v.cells[i] = element(i)
	}
	return v
}

func zeros(t elemType, shape ...int) value {
	return tabulate(t, shape, func(int) *big.Int { return new(big.Int) })
}

func (v value) isArray() bool { return len(v.shape) > 0 }

func (v value) isTrue() bool { return v.cells[0].Sign() != 0 }

// at returns an element of v, broadcast to a shape that ends with its own.
func (v value) at(i int) *big.Int { return v.cells[i%len(v.cells)] }

func (v value) copied() value {
	return tabulate(v.typ, v.shape, func(i int) *big.Int { return new(big.Int).Set(v.cells[i]) })
}

// view returns some of v's own cells, given the place of each.
func (v value) view(shape []int, place func(i int) int) value {
	part := tabulate(v.typ, shape, func(i int) *big.Int { return v.cells[place(i)] })
	part.isInput = v.isInput
	return part
}

func (v value) transposed() value {
	rows, columns := v.shape[0], v.shape[1]
	return v.view([]int{columns, rows}, func(i int) int { return i%rows*columns + i/rows })
}

// holds reports whether a number is one of the type's. For a float, all smaller ones must be too.
func (t elemType) holds(n *big.Int) bool {
	switch length := uint(n.BitLen()); {
	case t == weak:
		return true
	case t.float:
		return length <= t.bits
	case t.unsigned:
		return n.Sign() >= 0 && length <= t.bits
	case length == t.bits:
		return n.Sign() < 0 && n.TrailingZeroBits() == t.bits-1
	default:
		return length < t.bits
	}
}

// wrapped returns the number that n becomes in a type.
func (t elemType) wrapped(n *big.Int) *big.Int {
	if t.holds(n) {
		return n
	}
	if t.float {
		panic(undecided("a float is too large to be exact"))
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), t.bits)
	low := new(big.Int).Mod(n, modulus)
	if !t.holds(low) {
		low.Sub(low, modulus)
	}
	return low
}

// promoted returns the type of arithmetic on two values. Programs convert where they would mix two of NumPy's.
func promoted(a, b elemType) elemType {
	switch {
	case a == weak:
		return b
	case b == weak || a == b:
		return a
	}
	panic(undecided("two types meet"))
}

// broadcast returns the longer shape. A size of 1 does not stretch, where in NumPy it would.
func broadcast(a, b []int) []int {
	if len(a) < len(b) {
		a, b = b, a
	}
	if !slices.Equal(a[len(a)-len(b):], b) {
		panic(undecided("shapes differ"))
	}
	return a
}

// floorDivide is NumPy's divmod for integers.
func floorDivide(a, b *big.Int) (quotient, remainder *big.Int) {
	if b.Sign() == 0 {
		return new(big.Int), new(big.Int)
	}
	quotient, remainder = new(big.Int).QuoRem(a, b, new(big.Int))
	if remainder.Sign() == -b.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, b)
	}
	return quotient, remainder
}

// compute applies an operator exactly, and returns a new number.
func compute(op string, a, b *big.Int) *big.Int {
	n, order := new(big.Int), a.Cmp(b)
	switch op {
	case "+":
		return n.Add(a, b)
	case "-":
		return n.Sub(a, b)
	case "*":
		return n.Mul(a, b)
	case "//":
		n, _ = floorDivide(a, b)
		return n
	case "%":
		_, n = floorDivide(a, b)
		return n
	case "&":
		return n.And(a, b)
	case "|":
		return n.Or(a, b)
	case "^":
		return n.Xor(a, b)
	case "minimum", "maximum":
		if order < 0 == (op == "minimum") {
			return n.Set(a)
		}
		return n.Set(b)
	case "<", ">=":
		return truth(order < 0 == (op == "<"))
	case ">", "<=":
		return truth(order > 0 == (op == ">"))
	case "==", "!=":
		return truth(order == 0 == (op == "=="))
	}
	panic("no operator " + op)
}

// sliced returns the places that a slice takes from an axis. A bound may be nil.
func sliced(length int, start, stop *big.Int, step int) []int {
	first, last := 0, length
	if step < 0 {
		first, last = length-1, -1
	}
	clamped := func(bound *big.Int, otherwise int) int {
		if bound == nil {
			return otherwise
		}
		n := saturated(bound)
		if n < 0 {
			n += length
		}
		return min(max(n, min(first, last)), max(first, last))
	}
	var places []int
	for i, end := clamped(start, first), clamped(stop, last); (end-i)*step > 0; i += step {
		places = append(places, i)
	}
	return places
}

// saturated returns n, or if that is beyond every size, another number that is.
func saturated(n *big.Int) int {
	if n.BitLen() > 30 {
		return n.Sign() << 30
	}
	return int(n.Int64())
}
