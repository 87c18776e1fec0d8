package difftest_test

import (
	"slices"
)

// elemType is a NumPy type, or that of Python's integers.
type elemType struct {
	name     string
	bits     uint // for a float, those of its significand
	unsigned bool
	float    bool
}

var (
	weak     = elemType{name: "weak"}
	boolean  = elemType{name: "bool", bits: 1, unsigned: true}
	int8T    = elemType{name: "int8", bits: 8}
	int16T   = elemType{name: "int16", bits: 16}
	int32T   = elemType{name: "int32", bits: 32}
	int64T   = elemType{name: "int64", bits: 64}
	uint8T   = elemType{name: "uint8", bits: 8, unsigned: true}
	uint32T  = elemType{name: "uint32", bits: 32, unsigned: true}
	uint64T  = elemType{name: "uint64", bits: 64, unsigned: true}
	float32T = elemType{name: "float32", bits: 24, float: true}
	float64T = elemType{name: "float64", bits: 53, float: true}
)

// isRoomy reports whether the type holds every size, counter and small negative number.
func (t elemType) isRoomy() bool { return t == weak || !t.unsigned && t.bits > 16 }

// program is a kernel. Its nodes are never changed once they are made, so programs can share them.
type program struct {
	args []argument
	body []*stmt
}

type argument struct {
	name    string
	typ     elemType // an argument that is weak is a scalar of the call
	dims    []string
	in, out bool
}

func (p program) outputs() []argument {
	return slices.DeleteFunc(slices.Clone(p.args), func(a argument) bool { return !a.out })
}

func (p program) inputs() []argument {
	return slices.DeleteFunc(slices.Clone(p.args), func(a argument) bool { return !a.in })
}

type exprKind int

const (
	nameExpr    exprKind = iota
	numberExpr           // of the value number
	binaryExpr           // text is the operator, which may be "and" or "or"
	notExpr              // not args[0]
	choiceExpr           // args[0] ? args[1] : args[2]
	convertExpr          // args[0] as typ
	callExpr             // text is the function, and number the axis of a reduction, or allAxes
	listExpr             // [args...]
	indexExpr            // args[0][args[1:]...]
	sliceExpr            // args[0]:args[1]:number, in an index; a bound may be nil
)

const allAxes = -1

// expr is an expression. The generator gives each name one type, so typ is the same on every path.
type expr struct {
	kind   exprKind
	text   string
	number int
	args   []*expr
	typ    elemType
	dims   []string // the names of its sizes: those with one name are equal
}

type stmtKind int

const (
	assignStmt stmtKind = iota // targets op values, where op is "=", ":=", "+=", "++" or their kin
	ifStmt
	forStmt   // for init; cond; post, any of which may be nil
	rangeStmt // for targets op range values[0], which is a count or an array
	breakStmt
	continueStmt
	assertStmt
)

type stmt struct {
	kind            stmtKind
	op              string
	targets, values []*expr
	cond            *expr
	init, post      *stmt
	body, otherwise []*stmt
}

func name(text string, t elemType, dims ...string) *expr {
	return &expr{kind: nameExpr, text: text, typ: t, dims: dims}
}

func number(n int) *expr { return &expr{kind: numberExpr, number: n, typ: weak} }

// convert returns x as a t.
func convert(t elemType, x *expr) *expr {
	if x.typ == t {
		return x
	}
	return &expr{kind: convertExpr, args: []*expr{x}, typ: t, dims: x.dims}
}

var comparisons = []string{"<", "<=", ">", ">=", "==", "!="}

// binary applies an operator. Where arithmetic would meet two types, it converts b to a's.
func binary(a *expr, op string, b *expr) *expr {
	if op == "and" || op == "or" || slices.Contains(comparisons, op) {
		return &expr{kind: binaryExpr, text: op, args: []*expr{a, b}, typ: boolean, dims: broadcastDims(a, b)}
	}
	e := apply(op, a, b)
	e.kind = binaryExpr
	return e
}

// apply calls an elementwise function of two operands.
func apply(function string, a, b *expr) *expr {
	t := a.typ
	if t == weak {
		t = b.typ
	} else if b.typ != weak {
		b = convert(t, b)
	}
	return &expr{kind: callExpr, text: function, number: allAxes, args: []*expr{a, b}, typ: t, dims: broadcastDims(a, b)}
}

// callOf calls a function that has one operand.
func callOf(function string, x *expr, t elemType, dims ...string) *expr {
	return &expr{kind: callExpr, text: function, number: allAxes, args: []*expr{x}, typ: t, dims: dims}
}

// plus returns x + n.
func plus(x *expr, n int) *expr {
	switch {
	case x.kind == numberExpr:
		return number(x.number + n)
	case n < 0:
		return binary(x, "-", number(-n))
	case n > 0:
		return binary(x, "+", number(n))
	}
	return x
}

var opposites = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}

func not(cond *expr) *expr {
	if op, ok := opposites[cond.text]; ok {
		return binary(cond.args[0], op, cond.args[1])
	}
	return &expr{kind: notExpr, args: []*expr{cond}, typ: boolean}
}

func choice(cond, a, b *expr) *expr {
	return &expr{kind: choiceExpr, args: []*expr{cond, a, convert(a.typ, b)}, typ: a.typ, dims: a.dims}
}

// index returns the part of x that has those dims.
func index(x *expr, dims []string, indices ...*expr) *expr {
	return &expr{kind: indexExpr, args: append([]*expr{x}, indices...), typ: x.typ, dims: dims}
}

func slice(start, stop *expr, step int) *expr {
	return &expr{kind: sliceExpr, args: []*expr{start, stop}, number: step}
}

func broadcastDims(a, b *expr) []string {
	if len(b.dims) > len(a.dims) {
		return b.dims
	}
	return a.dims
}

func assign(target *expr, op string, value *expr) *stmt {
	return &stmt{kind: assignStmt, op: op, targets: []*expr{target}, values: []*expr{value}}
}

func assignBoth(a, b, first, second *expr) *stmt {
	return &stmt{kind: assignStmt, op: "=", targets: []*expr{a, b}, values: []*expr{first, second}}
}

func when(cond *expr, body ...*stmt) *stmt { return &stmt{kind: ifStmt, cond: cond, body: body} }

// names returns those that an expression reads.
func (e *expr) names() (list []string) {
	if e == nil {
		return nil
	}
	if e.kind == nameExpr {
		return []string{e.text}
	}
	for _, arg := range e.args {
		list = append(list, arg.names()...)
	}
	return list
}
