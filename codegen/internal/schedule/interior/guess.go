package interior

import (
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// comparisons has the one that gives the outcome of each kind of decision.
var comparisons = map[string]string{
	"less": "less", "less_equal": "less_equal", "greater": "greater", "greater_equal": "greater_equal",
	"equal": "equal", "not_equal": "not_equal", "minimum": "less_equal", "maximum": "greater_equal",
}

func isExtreme(decision *ir.Apply) bool {
	name := decision.Op.Name()
	return name == "minimum" || name == "maximum"
}

// operations has those that indices are made with. One that takes one operand gets it twice.
var operations = map[string]func(a, b int64) int64{
	"add":           func(a, b int64) int64 { return a + b },
	"subtract":      func(a, b int64) int64 { return a - b },
	"multiply":      func(a, b int64) int64 { return a * b },
	"negative":      func(a, _ int64) int64 { return -a },
	"minimum":       func(a, b int64) int64 { return min(a, b) },
	"maximum":       func(a, b int64) int64 { return max(a, b) },
	"less":          func(a, b int64) int64 { return bit(a < b) },
	"less_equal":    func(a, b int64) int64 { return bit(a <= b) },
	"greater":       func(a, b int64) int64 { return bit(a > b) },
	"greater_equal": func(a, b int64) int64 { return bit(a >= b) },
	"equal":         func(a, b int64) int64 { return bit(a == b) },
	"not_equal":     func(a, b int64) int64 { return bit(a != b) },
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Sample is an integer's values at two elements, which are at opposite corners of the interior.
type Sample struct {
	At      [2]int64
	Moves   bool // it depends on a coordinate
	Unknown bool // it depends on an array
}

// Guess gives an outcome to each decision that moves, and has the same one at both corners. It takes a
// sample for each argument, and may use their spare capacity.
func (d *Decisions) Guess(args []Sample) (outcomes Outcomes) {
	samples := args
	for _, step := range d.steps {
		samples = append(samples, d.evaluate(step.X, samples))
	}
	for i, decision := range d.list {
		s := d.apply(comparisons[decision.Op.Name()], decision.Args, samples)
		if s.Moves && !s.Unknown && s.At[0] == s.At[1] {
			outcomes[i] = False + Outcome(s.At[0])
		}
	}
	return outcomes
}

func (d *Decisions) canEvaluate(expr ir.Expr) bool {
	switch e := expr.(type) {
	case *ir.Const, *ir.Convert, *ir.Select:
		return true
	case *ir.Var:
		_, hasSlot := d.slots[e]
		return hasSlot
	case *ir.Apply:
		return operations[e.Op.Name()] != nil && len(e.Args) <= 2 && e.Args[0].Type() == e.Args[len(e.Args)-1].Type()
	}
	return false
}

// evaluate is right for the values that indices have, which is enough for a guess.
func (d *Decisions) evaluate(expr ir.Expr, samples []Sample) (s Sample) {
	switch e := expr.(type) {
	case *ir.Const:
		s.At = [2]int64{int64(e.Int), int64(e.Int)}
	case *ir.Var:
		s = samples[d.slots[e]]
	case *ir.Apply:
		s = d.apply(e.Op.Name(), e.Args, samples)
	case *ir.Convert:
		s = d.evaluate(e.X, samples)
		if e.DType.Kind() == dtype.Unsigned {
			s.At = [2]int64{s.At[0] & (1<<63 - 1), s.At[1] & (1<<63 - 1)} // a negative index becomes a huge one
		}
	case *ir.Select:
		cond := d.evaluate(e.Cond, samples)
		sides := [2]Sample{d.evaluate(e.Else, samples), d.evaluate(e.Then, samples)}
		s = joined(cond, joined(sides[0], sides[1]))
		for corner := range s.At {
			s.At[corner] = sides[bit(cond.At[corner] != 0)].At[corner]
		}
	}
	return s
}

func (d *Decisions) apply(name string, args []ir.Expr, samples []Sample) Sample {
	a := d.evaluate(args[0], samples)
	b := a
	if len(args) > 1 {
		b = d.evaluate(args[1], samples)
	}
	s := joined(a, b)
	for corner := range s.At {
		s.At[corner] = operations[name](a.At[corner], b.At[corner])
	}
	return s
}

// joined returns a sample that depends on all that two others do.
func joined(a, b Sample) Sample {
	return Sample{Moves: a.Moves || b.Moves, Unknown: a.Unknown || b.Unknown}
}
