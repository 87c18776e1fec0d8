package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file spells a gufunc's indices, and its accesses to arrays.

func (w *bodyWriter) affine(a ir.Affine) code {
	if a.IsConst() && a.Const >= 0 {
		return code{strconv.FormatInt(a.Const, 10), atom}
	}
	var text strings.Builder
	add := func(times int64, term string) {
		switch {
		case times < 0 && text.Len() == 0:
			text.WriteString("-")
		case times < 0:
			text.WriteString(" - ")
		case text.Len() > 0:
			text.WriteString(" + ")
		}
		text.WriteString(term)
	}
	for _, t := range a.Terms {
		if times := max(t.Times, -t.Times); times == 1 {
			add(t.Times, w.symbol(t.Symbol))
		} else {
			add(t.Times, fmt.Sprint(uint64(times), " * ", w.symbol(t.Symbol)))
		}
	}
	if a.Const != 0 || a.IsConst() {
		add(a.Const, strconv.FormatUint(uint64(max(a.Const, -a.Const)), 10))
	}
	if strings.ContainsAny(text.String(), " -") {
		return code{text.String(), sum}
	}
	return code{text.String(), atom}
}

var symbolFunctions = map[ir.SymbolKind]string{
	ir.Min:       "int_min<i64>",
	ir.Max:       "int_max<i64>",
	ir.Quotient:  "quotient_of",
	ir.Wrapped:   "from_end",
	ir.Product:   "product_of",
	ir.Remainder: "remainder_by",
}

func (w *bodyWriter) symbol(s *ir.Symbol) string {
	if s.Var != nil {
		return w.variable(s.Var)
	}
	function := symbolFunctions[s.Kind]
	if s.Kind == ir.Quotient && !s.B.IsConst() {
		function = "quotient_by"
	}
	return call(function, w.affine(s.A).text, w.affine(s.B).text).text
}

// element spells an access, and the conditions for making it.
func (w *bodyWriter) element(a *ir.Access) (place string, conds []string) {
	index := make([]string, len(a.Index))
	for axis := range index {
		index[axis] = w.affine(a.Index[axis]).text
	}
	for _, s := range a.CheckedSymbols() {
		conds = append(conds, w.symbol(s)+" >= 0")
	}
	conds = slices.Compact(conds)
	if a.Array.Arg < 0 {
		return w.localArray(a.Array) + "[" + strings.Join(index, "][") + "]", conds
	}
	name := cmp.Or(w.gufunc.Aliases[a.Array], w.names.local(a.Array.Var))
	return call(name, index...).text, conds
}

// arrayType spells the type that the body takes an argument's core as.
func (w *bodyWriter) arrayType(array *ir.Array) string {
	return fmt.Sprintf("CoreView<%s, %d>", w.gufunc.Arg(array).Pointee(), len(array.Shape))
}

// localArray names one, and declares it if need be.
func (w *bodyWriter) localArray(array *ir.Array) string {
	if w.declared[array.Var] {
		return w.names.local(array.Var)
	}
	var sizes strings.Builder
	for _, size := range array.Shape {
		fmt.Fprintf(&sizes, "[%d]", max(size.Const, 1))
	}
	name := w.declare(array.Var)
	w.hoist("%s %s%s;", computeType(array.Var.DType), name, &sizes)
	return name
}

// isConverted reports whether an array's elements have one type in memory and another in the body.
func isConverted(array *ir.Array) bool {
	return array.Arg >= 0 && storedType(array.Var.DType) != computeType(array.Var.DType)
}

func (w *bodyWriter) load(e *ir.Load) code {
	place, conds := w.element(&e.Access)
	value := code{place, atom}
	if isConverted(e.Array) {
		value = cast(computeType(e.DType), value)
	}
	if len(conds) == 0 {
		return value
	}
	return code{fmt.Sprintf("%s ? %s : %s{}", strings.Join(conds, " && "), value.text, computeType(e.DType)), loose}
}

// store takes a further condition, which may be empty.
func (w *bodyWriter) store(s *ir.Store, cond string) {
	place, conds := w.element(&s.Access)
	if cond != "" {
		conds = append(conds, cond)
	}
	value := w.expr(s.X)
	if isConverted(s.Array) {
		value = call(storedType(s.Array.Var.DType), value.text)
	}
	w.line("%s%s = %s;", guard(strings.Join(conds, " && ")), place, value.text)
}

func (w *bodyWriter) checkIndex(e *ir.CheckIndex) code {
	function := "checked_index<" + computeType(e.X.Type()) + ">"
	return call(function, w.expr(e.X).text, w.affine(e.Size).text, "status", fmt.Sprint(e.Fault))
}

func (w *bodyWriter) check(s *ir.Check) {
	var broken []string
	for _, a := range s.Holds {
		broken = append(broken, w.affine(a).text+" < 0")
	}
	details := w.affine(s.Details[0]).text + ", " + w.affine(s.Details[1]).text
	w.line("if (%s) raise_detailed(status, %d, %s);", strings.Join(broken, " || "), s.Fault, details)
}
