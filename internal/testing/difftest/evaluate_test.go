package difftest_test

import (
	"math/big"
	"slices"
)

// This file has the interpreter's expressions.

func (in *interpreter) evalAll(list []*expr) []value {
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = in.eval(e)
	}
	return values
}

func (in *interpreter) eval(e *expr) value {
	in.spend(1)
	v := in.evalKind(e)
	if v.typ == weak && !e.typ.holds(v.cells[0]) {
		// After s = 0, Python's s is weak until it is assigned, where a kernel's has its later type at once.
		panic(undecided("a type depends on the path"))
	}
	return v
}

func (in *interpreter) evalKind(e *expr) value {
	switch e.kind {
	case nameExpr:
		v, ok := in.names[e.text]
		if !ok {
			panic(undecided("a name is not assigned"))
		}
		return v
	case numberExpr:
		return integer(e.number)
	case binaryExpr:
		return in.binary(e.text, e.args[0], e.args[1])
	case notExpr:
		return scalar(boolean, truth(!in.eval(e.args[0]).isTrue()))
	case choiceExpr:
		if in.eval(e.args[0]).isTrue() {
			return in.eval(e.args[1])
		}
		return in.eval(e.args[2])
	case convertExpr:
		return in.converted(e.typ, in.eval(e.args[0]))
	case listExpr:
		items := in.evalAll(e.args)
		return tabulate(e.typ, []int{len(items)}, func(i int) *big.Int { return in.meet(e.typ, items[i]).cells[0] }).copied()
	case indexExpr:
		return read(in.part(in.eval(e.args[0]), e.args[1:]))
	}
	return in.call(e, in.evalAll(e.args))
}

func (in *interpreter) binary(op string, left, right *expr) value {
	a := in.eval(left)
	switch op {
	case "and", "or":
		if a.isTrue() == (op == "or") {
			return a
		}
		return in.eval(right)
	case "@":
		products := in.combine("*", a, in.eval(right))
		return in.converted(a.typ, in.reduce("sum", products, len(a.shape)-1))
	}
	return in.combine(op, a, in.eval(right))
}

// combine applies an operator to each pair of elements.
func (in *interpreter) combine(op string, a, b value) value {
	t, shape := boolean, broadcast(a.shape, b.shape)
	if !slices.Contains(comparisons, op) {
		t = promoted(a.typ, b.typ)
		a, b = in.meet(t, a), in.meet(t, b)
	}
	if t == weak && (op == "//" || op == "%") && !b.isTrue() {
		in.fail("a weak integer is divided by zero")
	}
	in.spend(size(shape))
	result := tabulate(t, shape, func(i int) *big.Int { return t.wrapped(compute(op, a.at(i), b.at(i))) })
	if t == weak && !int64T.holds(result.cells[0]) {
		in.isHuge = true
		in.spend(result.cells[0].BitLen())
	}
	return result
}

// converted is astype.
func (in *interpreter) converted(t elemType, v value) value {
	in.spend(len(v.cells))
	return tabulate(t, v.shape, func(i int) *big.Int {
		if v.typ.float && !t.holds(v.cells[i]) || v.typ == weak && !int64T.holds(v.cells[i]) {
			panic(undecided("a conversion is out of range"))
		}
		return new(big.Int).Set(t.wrapped(v.cells[i]))
	})
}

// part returns a view of what some indices pick, even if that is one element.
func (in *interpreter) part(v value, indices []*expr) value {
	var shape []int
	offsets, inRange := []int{0}, true
	for axis, length := range v.shape {
		at := slice(nil, nil, 1)
		if axis < len(indices) {
			at = indices[axis]
		}
		var places []int
		if at.kind == sliceExpr {
			places = sliced(length, in.bound(at.args[0]), in.bound(at.args[1]), at.number)
			shape = append(shape, len(places))
		} else if i := saturated(in.bound(at)); -length <= i && i < length {
			places = []int{(i + length) % length}
		} else {
			inRange = false
		}
		var next []int
		for _, offset := range offsets {
			for _, place := range places {
				next = append(next, offset*length+place)
			}
		}
		offsets = next
	}
	in.spend(size(shape))
	if !inRange {
		in.fail("an index is out of range")
		return zeros(v.typ, shape...)
	}
	return v.view(shape, func(i int) int { return offsets[i] })
}

func (in *interpreter) bound(e *expr) *big.Int {
	if e == nil {
		return nil
	}
	return in.eval(e).cells[0]
}

// read returns a part of an array as an expression gives it: a view, or a copy of one number.
func read(part value) value {
	if part.isArray() {
		return part
	}
	return part.copied()
}

func (in *interpreter) call(e *expr, args []value) value {
	x := args[0]
	in.spend(len(x.cells))
	switch e.text {
	case "minimum", "maximum":
		return in.combine(e.text, x, args[1])
	case "abs":
		return tabulate(x.typ, x.shape, func(i int) *big.Int { return x.typ.wrapped(new(big.Int).Abs(x.cells[i])) })
	case "where":
		t := promoted(args[1].typ, args[2].typ)
		a, b := in.meet(t, args[1]), in.meet(t, args[2])
		return tabulate(t, broadcast(x.shape, broadcast(a.shape, b.shape)), func(i int) *big.Int {
			if x.at(i).Sign() != 0 {
				return a.at(i)
			}
			return b.at(i)
		}).copied()
	case "len":
		return integer(x.shape[0])
	case "zeros":
		return zeros(e.typ, saturated(x.cells[0]))
	case "copy":
		return x.copied()
	case "T":
		return x.transposed()
	case "cumsum":
		t, total := sumType(x.typ), new(big.Int)
		requireExactSum(t, x.cells)
		return tabulate(t, x.shape, func(i int) *big.Int {
			total = compute("+", total, x.cells[i])
			return t.wrapped(total)
		})
	}
	return in.reduce(e.text, x, e.number)
}

// reduce reduces all of an array, or one axis of a matrix.
func (in *interpreter) reduce(function string, x value, axis int) value {
	var shape []int
	length := len(x.cells)
	if len(x.shape) == 2 && axis != allAxes {
		if axis == 0 {
			x = x.transposed()
		}
		shape, length = x.shape[:1], x.shape[1]
	}
	t := reducedType(function, x.typ)
	if length == 0 && function != "sum" && function != "any" {
		if size(shape) == 0 {
			panic(undecided("no results of no terms"))
		}
		in.fail("a reduction has no terms")
		return zeros(t, shape...)
	}
	return tabulate(t, shape, func(i int) *big.Int { return t.wrapped(reduced(function, t, x.cells[i*length:][:length])) })
}

func reduced(function string, t elemType, terms []*big.Int) *big.Int {
	switch function {
	case "max":
		return new(big.Int).Set(slices.MaxFunc(terms, (*big.Int).Cmp))
	case "min":
		return new(big.Int).Set(slices.MinFunc(terms, (*big.Int).Cmp))
	case "argmax":
		return big.NewInt(int64(slices.Index(terms, slices.MaxFunc(terms, (*big.Int).Cmp))))
	case "any":
		return truth(slices.ContainsFunc(terms, func(n *big.Int) bool { return n.Sign() != 0 }))
	}
	requireExactSum(t, terms)
	total := new(big.Int)
	for _, term := range terms {
		total.Add(total, term)
	}
	return total
}

// requireExactSum gives up on floats whose sum could depend on the order of its terms.
func requireExactSum(t elemType, terms []*big.Int) {
	if !t.float {
		return
	}
	total := new(big.Int)
	for _, term := range terms {
		total.Add(total, new(big.Int).Abs(term))
	}
	t.wrapped(total)
}

func reducedType(function string, t elemType) elemType {
	switch function {
	case "sum", "cumsum":
		return sumType(t)
	case "argmax":
		return int64T
	case "any":
		return boolean
	}
	return t
}

func sumType(t elemType) elemType {
	switch {
	case t.float:
		return t
	case t.unsigned && t != boolean:
		return uint64T
	}
	return int64T
}
