package check

import (
	"math/big"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the static values: None, words, types and tuples. They exist only while a body is checked. A name can
// hold one and a function can take or return one, but no arithmetic is done on them.
//
// A value holds one as its syntax. Before one of the checker's own functions sees a call, resolved puts that syntax in
// the place of the name, so those functions need to know only of literals.

// staticType is the syntax of a type. It is zero until the operands' types are known.
type staticType struct {
	syntax.Span
	dtype.Type
}

// unknownWord is that of the kind of such a type.
type unknownWord struct{ syntax.Span }

// mixedStatic is that of a name that has different static values on the paths to here.
type mixedStatic struct{ syntax.Span }

func static(e syntax.Expr) value { return value{option: e, at: e.Pos()} }

func (v value) isStatic() bool { return v.isNone || v.option != nil }

// operand checks an expression that may have a static value.
func (c *checker) operand(expr syntax.Expr) value {
	switch e := expr.(type) {
	case *syntax.String, *staticType:
		return static(e)
	case *syntax.List:
		if e.Tuple {
			return c.sequence(e)
		}
	case *syntax.Name:
		if t := c.typeOfName(e); t != nil {
			return static(t)
		}
	case *syntax.Call:
		if isShape(e) {
			return c.shapeTuple(e)
		}
	case *syntax.Index:
		if c.isTuple(e) {
			return c.slicedTuple(e)
		}
	case *syntax.Chain:
		if c.isTuple(e) {
			return c.joinedTuple(e)
		}
	}
	return c.anyExpr(expr)
}

func (c *checker) operandsOf(list []syntax.Expr) []value {
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = c.operand(e)
	}
	return values
}

// asValue refuses a static value, unless it is a list, which becomes an array.
func (c *checker) asValue(v value) value {
	if v.isNone {
		panic(syntax.Problemf(v.at, "None is not a value").
			Hintf("it only leaves out an optional operand, as in clip(x, 0, None)"))
	}
	switch e := v.option.(type) {
	case nil:
		return v
	case *syntax.List:
		c.refuseAsRow(e)
		return c.anyExpr(&syntax.List{Span: v.at, Items: e.Items, Tuple: e.Tuple})
	case *staticType:
		panic(syntax.Problemf(v.at, "a type is not a value").Hintf("call it to convert, as in float32(x)"))
	}
	panic(syntax.Problemf(v.at, "a word in quotes is not a value").
		Hintf("a kernel has no strings; a word only chooses an option, as in pad(x, 2, mode='edge')"))
}

// canHoldStatic reports whether one of an assignment's targets is all of a local.
func (c *checker) canHoldStatic(s *syntax.Assign, i int) bool {
	return isRebound(s, i) && c.argIndex(s.Targets[i].Text) < 0
}

// peek returns what a name holds, with none of the checks of reading it. It is zero if there is nothing.
func (c *checker) peek(name *syntax.Name) value {
	if b, isBound := c.env.get(name.Text); isBound {
		return b.value
	}
	v, _ := c.constantNamed(name.Text)
	return v
}

// typeOfName returns the type that a name stands for, unless it is a variable's or no type's.
func (c *checker) typeOfName(name *syntax.Name) *staticType {
	if _, isBound := c.env.get(name.Text); isBound || c.argIndex(name.Text) >= 0 || c.uses.named(name.Text).written {
		return nil
	}
	t, err := c.typeNamed(&syntax.Name{Span: name.Span, Text: syntax.AsWritten(name.Text)})
	if err != nil {
		return nil
	}
	return &staticType{name.Span, t}
}

// sequence checks the items of a tuple or a list. Each that is no static value gets a name of its own.
func (c *checker) sequence(e *syntax.List) value {
	list := &syntax.List{Span: e.Span, Tuple: e.Tuple}
	widest := c.widest
	for _, item := range e.Items {
		if inner, isList := item.(*syntax.List); isList {
			list.Items = append(list.Items, c.sequence(inner).option)
		} else {
			list.Items = append(list.Items, c.asItem(item, c.operand(item)))
		}
	}
	c.widest = widest
	return static(list)
}

// itemMark ends the name of an item. No copy of a function has this suffix.
var itemMark = syntax.Suffix(0)

// asItem returns syntax that gives the value that an expression has been found to have.
func (c *checker) asItem(e syntax.Expr, v value) syntax.Expr {
	if v.isStatic() {
		return v.literal(e.Pos())
	}
	text := "item"
	if name, isName := e.(*syntax.Name); isName {
		text = syntax.AsWritten(name.Text)
	}
	name := &syntax.Name{Span: e.Pos(), Text: text + syntax.Suffix(c.tick()) + itemMark}
	s := &syntax.Assign{Targets: []*syntax.Name{name}, Places: []syntax.Expr{nil}}
	c.rebind(name, v, c.sharedBy(s, []value{v})[0])
	return name
}

// literal returns the syntax of a static value that is used at some place.
func (v value) literal(at syntax.Span) syntax.Expr {
	if v.isNone {
		return &syntax.Name{Span: at, Text: "None" + itemMark}
	}
	return v.option
}

// resolved returns an expression with the static values of its names spelt out, if it is a name or a list.
func (c *checker) resolved(expr syntax.Expr) syntax.Expr {
	switch e := expr.(type) {
	case *syntax.Name:
		if b, _ := c.env.get(e.Text); b.isStatic() {
			return c.name(e).literal(e.Span)
		}
	case *syntax.List:
		return &syntax.List{Span: e.Span, Items: c.allResolved(e.Items), Tuple: e.Tuple}
	case *syntax.Slice:
		return &syntax.Slice{Span: e.Span, Start: c.resolved(e.Start), Stop: c.resolved(e.Stop), Step: c.resolved(e.Step)}
	}
	return expr
}

func (c *checker) allResolved(list []syntax.Expr) []syntax.Expr {
	list = slices.Clone(list)
	for i, e := range list {
		list[i] = c.resolved(e)
	}
	return list
}

func (c *checker) resolvedCall(call *syntax.Call) *syntax.Call {
	resolved := *call
	resolved.Args = c.allResolved(call.Args)
	return &resolved
}

// resolvedIndex also takes a tuple that a name holds as all of the items.
func (c *checker) resolvedIndex(e *syntax.Index) *syntax.Index {
	if tuple := c.listNamed(e.Items[0]); tuple != nil && tuple.Tuple && len(e.Items) == 1 && len(tuple.Items) > 0 {
		return &syntax.Index{Span: e.Span, X: e.X, Items: tuple.Items}
	}
	return &syntax.Index{Span: e.Span, X: e.X, Items: c.allResolved(e.Items)}
}

// listNamed returns the tuple or the list that an expression holds, if it is a name.
func (c *checker) listNamed(e syntax.Expr) *syntax.List {
	name, isName := e.(*syntax.Name)
	if !isName {
		return nil
	}
	list, _ := c.peek(name).option.(*syntax.List)
	return list
}

// item checks t[i], where t holds a tuple or a list.
func (c *checker) item(list *syntax.List, e *syntax.Index) value {
	n := int64(len(list.Items))
	if _, isSlice := e.Items[0].(*syntax.Slice); !isSlice && len(e.Items) == 1 {
		if i, ok := c.expr(e.Items[0]).affine(); ok && i.IsConst() && -n <= i.Const && i.Const < n {
			return c.operand(list.Items[(i.Const+n)%n])
		}
	}
	panic(syntax.Problemf(e.Span, "this tuple has %s, so its index is a constant from %d to %d",
		count(len(list.Items), "item"), -n, n-1))
}

// mergeStatics is mergeName where the name has a static value on some path.
func (c *checker) mergeStatics(values []value) binding {
	first := values[0]
	isType := func(v value) bool {
		_, ok := v.option.(*staticType)
		return ok
	}
	switch {
	case !slices.ContainsFunc(values, func(v value) bool { return !sameStatic(first, v) }):
		return binding{value: first}
	case c.typeVars == nil && !slices.ContainsFunc(values, func(v value) bool { return !isType(v) }):
		return binding{value: static(&staticType{Span: first.at})} // the operands' types may yet choose the path
	}
	return binding{value: static(&mixedStatic{first.at})}
}

func sameStatic(a, b value) bool {
	switch x := a.option.(type) {
	case *syntax.String:
		y, ok := b.option.(*syntax.String)
		return ok && x.Text == y.Text
	case *staticType:
		y, ok := b.option.(*staticType)
		return ok && x.Type == y.Type
	}
	return a.isStatic() && a.option == b.option && a.isNone == b.isNone
}

func mixedStatics(name *syntax.Name) syntax.Problem {
	return syntax.Problemf(name.Span,
		"%q cannot be used here, since the data decides whether it is None, or which word, type or tuple", name.Text).
		Hintf("assign those only under conditions on constants, in a function")
}

// lengthOfTuple checks len(t), once t is resolved.
func lengthOfTuple(call *syntax.Call) (value, bool) {
	if call.Func.Text != "len" || len(call.Args) != 1 {
		return value{}, false
	}
	list, isList := call.Args[0].(*syntax.List)
	if !isList || !list.Tuple && !slices.ContainsFunc(list.Items, isItem) {
		return value{}, false
	}
	return intConst(big.NewInt(int64(len(list.Items))), call.Span), true
}

// isItem reports whether an expression is one that sequence has checked.
func isItem(e syntax.Expr) bool {
	name, isName := e.(*syntax.Name)
	return isName && namesItem(name.Text)
}

func namesItem(name string) bool { return strings.HasSuffix(name, itemMark) }
