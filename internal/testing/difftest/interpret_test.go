package difftest_test

import (
	"cmp"
	"slices"
)

// This file runs a program's statements as NumPy would, and shares nothing with the compiler.
// TestInterpreterAgreesWithNumPy holds it to that.

// maxSteps bounds the elements that one core computes.
const maxSteps = 40_000

// undecided is why a call has no one right answer that the interpreter can find. It never reaches a device.
type undecided string

func (u undecided) Error() string { return string(u) }

// answer is what a body gives for one core.
type answer struct {
	outputs []value
	fault   string // why NumPy raises an exception, if it does
	isHuge  bool   // whether a weak integer passed 64 bits, so that a fault is right too
}

type interpreter struct {
	answer
	names map[string]value
	args  []argument
	steps int
}

// interpret runs p on one core. It is given a value for every argument and size.
func interpret(p program, names map[string]value) (result answer, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case undecided:
			err = r
		default:
			panic(r)
		}
	}()
	in := &interpreter{names: names, args: p.args}
	in.block(p.body)
	for _, out := range p.outputs() {
		in.outputs = append(in.outputs, names[out.name])
	}
	return in.answer, nil
}

// fail notes an exception. A device goes on after a fault, so this does too, to learn whether the body ends.
func (in *interpreter) fail(why string) { in.fault = cmp.Or(in.fault, why) }

func (in *interpreter) spend(steps int) {
	if in.steps += steps; in.steps > maxSteps {
		panic(undecided("too many steps"))
	}
}

// flow is how a statement ends.
type flow int

const (
	onward flow = iota
	broke
	continued
)

func (in *interpreter) block(list []*stmt) flow {
	for _, s := range list {
		if f := in.stmt(s); f != onward {
			return f
		}
	}
	return onward
}

func (in *interpreter) stmt(s *stmt) flow {
	switch s.kind {
	case assignStmt:
		in.assign(s)
	case ifStmt:
		if in.eval(s.cond).isTrue() {
			return in.block(s.body)
		}
		return in.block(s.otherwise)
	case forStmt:
		for in.assign(s.init); s.cond == nil || in.eval(s.cond).isTrue(); in.assign(s.post) {
			if in.turn(s) == broke {
				break
			}
		}
	case rangeStmt:
		in.rangeLoop(s)
	case breakStmt:
		return broke
	case continueStmt:
		return continued
	case assertStmt:
		if !in.eval(s.cond).isTrue() {
			in.fail("an assertion fails")
		}
	}
	return onward
}

func (in *interpreter) turn(loop *stmt) flow {
	in.spend(1)
	return in.block(loop.body)
}

func (in *interpreter) rangeLoop(s *stmt) {
	over := in.eval(s.values[0])
	var count int
	if over.isArray() {
		count = over.shape[0]
	} else {
		count = saturated(over.cells[0])
	}
	for i := range count {
		if len(s.targets) > 0 {
			in.set(s.targets[0], integer(i))
		}
		if len(s.targets) > 1 {
			in.set(s.targets[1], read(in.part(over, []*expr{number(i)})))
		}
		if in.turn(s) == broke {
			return
		}
	}
}

func (in *interpreter) assign(s *stmt) {
	if s == nil {
		return
	}
	if s.op != "=" && s.op != ":=" {
		in.update(s.targets[0], s.op[:len(s.op)-1], s.values[0])
		return
	}
	for i, v := range in.evalAll(s.values) {
		in.set(s.targets[i], v)
	}
}

// update is += and its kin, which change an array's cells, and replace a number.
func (in *interpreter) update(target *expr, op string, by *expr) {
	old := in.eval(target)
	if result := in.combine(op, old, in.eval(by)); old.isArray() {
		in.store(old, result)
	} else {
		in.set(target, result)
	}
}

func (in *interpreter) set(target *expr, v value) {
	if target.kind == indexExpr {
		in.store(in.part(in.eval(target.args[0]), target.args[1:]), v)
		return
	}
	if slices.ContainsFunc(in.args, func(a argument) bool { return a.out && a.name == target.text }) {
		// An output gets a copy in new cells, so other names keep its old values.
		fresh := in.names[target.text].copied()
		in.store(fresh, v)
		v = fresh
	}
	if v.isInput {
		v = v.copied() // since an input is never written
	}
	in.names[target.text] = v
}

func (in *interpreter) store(place, v value) {
	if !slices.Equal(broadcast(place.shape, v.shape), place.shape) {
		panic(undecided("an array is stored in a smaller one"))
	}
	in.spend(len(place.cells))
	v = in.meet(promoted(place.typ, v.typ), v).copied()
	for i, cell := range place.cells {
		cell.Set(v.at(i))
	}
}

// meet gives a weak number the type that it meets.
func (in *interpreter) meet(t elemType, v value) value {
	if v.typ != weak {
		return v
	}
	if !t.holds(v.cells[0]) {
		in.fail("a weak integer does not fit")
	}
	return scalar(t, t.wrapped(v.cells[0]))
}
