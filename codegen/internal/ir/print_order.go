package ir

import (
	"fmt"
	"strings"
)

var orderPartNames = [OrderParts]string{Values: "values", Indices: "indices", Next: "next", Count: "count"}

func (w *printer) orderRows(s *OrderRows) {
	var operands, results []string
	s.Arrays(func(a *Array, stores bool) {
		if !stores {
			operands = append(operands, w.variable(a.Var))
		}
	})
	for part, a := range s.Results {
		if a != nil {
			results = append(results, orderPartNames[part]+" "+w.variable(a.Var))
		}
	}
	w.line("%s = %s(%s)", strings.Join(results, ", "), s.Ordering, strings.Join(operands, ", "))
}

func (w *printer) ordered(o *Ordered) {
	w.block(fmt.Sprintf("%s, by the %s key %s", o.Ordering, o.KeyType, w.variable(o.Key.Result)), o.Key.Body)
	if o.Pick.Body != nil {
		w.block("with the pick "+w.variable(o.Pick.Result), o.Pick.Body)
	}

	var parts []string
	for part, v := range o.Parts {
		if v != nil {
			parts = append(parts, orderPartNames[part]+" "+w.variable(v))
		}
	}
	w.block("for the "+strings.Join(parts, ", "), o.Emit.Body)
}
