// Package interior simplifies an elementwise body for the elements that are far from its arrays' edges.
//
// A roll or a pad compares and clamps its indices, and nearly always with the same outcome. Without those
// decisions the indices are linear, and a compiler sees which fetches of neighbouring elements are the same.
//
// Outcomes are only guesses. [Decisions.Test] says whether they hold for an element, so a bad one costs only time.
package interior

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// MaxDecisions is how many of a body's are looked at.
const MaxDecisions = 256

// Outcome is that of a comparison. For a minimum or a maximum, it says whether that is its first operand.
type Outcome uint8

// The outcomes.
const (
	Unknown Outcome = iota
	False
	True
)

// Outcomes has one for each decision.
type Outcomes [MaxDecisions]Outcome

// Decisions is a body's comparisons, minima and maxima of integers that come from its inputs by plain arithmetic.
type Decisions struct {
	program *ir.Program
	steps   []*ir.Assign    // that do such arithmetic
	slots   map[*ir.Var]int // a number for each argument that they may use, and then for each step
	list    []*ir.Apply
}

// Of finds a program's.
func Of(program *ir.Program) *Decisions {
	d := &Decisions{program: program, slots: map[*ir.Var]int{}}
	assignments := countAssignments(program.Body)
	for i, arg := range program.Args {
		if arg.In && !arg.Out && assignments[arg.Var] == 0 {
			d.slots[arg.Var] = i
		}
	}
	for _, stmt := range program.Body.Flat() {
		step, isAssign := stmt.(*ir.Assign)
		if !isAssign {
			continue
		}
		ir.InspectExpr(step.X, d.note)
		isArg := slices.ContainsFunc(program.Args, func(arg ir.Arg) bool { return arg.Var == step.Var })
		if assignments[step.Var] == 1 && !isArg && d.isPlain(step.X) {
			d.slots[step.Var] = len(program.Args) + len(d.steps)
			d.steps = append(d.steps, step)
		}
	}
	return d
}

func countAssignments(body *ir.Block) map[*ir.Var]int {
	counts := map[*ir.Var]int{}
	ir.Walk(body, func(stmt ir.Stmt) bool {
		if step, ok := stmt.(*ir.Assign); ok {
			counts[step.Var]++
		}
		return true
	})
	ir.Inspect(body, func(x ir.Expr) bool {
		if let, ok := x.(*ir.Let); ok {
			for _, step := range let.Steps {
				counts[step.Var]++
			}
		}
		return true
	})
	return counts
}

func (d *Decisions) note(x ir.Expr) bool {
	apply, ok := x.(*ir.Apply)
	if ok && comparisons[apply.Op.Name()] != "" && len(d.list) < MaxDecisions && d.isPlain(apply) {
		d.list = append(d.list, apply)
	}
	return true
}

// isPlain reports whether an expression has only what evaluate knows. None of that can fault or load.
func (d *Decisions) isPlain(expr ir.Expr) bool {
	isPlain := true
	ir.InspectExpr(expr, func(x ir.Expr) bool {
		isPlain = isPlain && x.Type().Kind() < dtype.Float && d.canEvaluate(x)
		return isPlain
	})
	return isPlain
}

// Assuming returns the program for the elements at which the decisions have some outcomes.
func (d *Decisions) Assuming(outcomes *Outcomes) *ir.Program {
	program := *d.program
	program.Body = &ir.Block{}
	for _, stmt := range d.program.Body.Flat() {
		if step, ok := stmt.(*ir.Assign); ok {
			stmt = &ir.Assign{Var: step.Var, X: d.decided(step.X, outcomes)}
		}
		program.Body.Add(stmt)
	}
	return &program
}

// Test returns a program that takes the same arguments, all as inputs, and then a bool. It
// clears that unless the decisions have the outcomes.
func (d *Decisions) Test(outcomes *Outcomes) *ir.Program {
	program := &ir.Program{Body: &ir.Block{}}
	for _, arg := range d.program.Args {
		program.Args = append(program.Args, ir.Arg{Var: arg.Var, In: true})
	}
	holds := &ir.Var{Typed: ir.Typed{DType: dtype.Bool}, Name: "holds"}
	program.Args = append(program.Args, ir.Arg{Var: holds, In: true, Out: true})

	// Each test may assume the earlier ones' outcomes, since all must hold.
	for _, step := range d.steps {
		program.Body.Add(&ir.Assign{Var: step.Var, X: d.decided(step.X, outcomes)})
	}
	for i, decision := range d.list {
		if outcomes[i] == Unknown {
			continue
		}
		a, b := d.decided(decision.Args[0], outcomes), d.decided(decision.Args[1], outcomes)
		test := ir.Call(comparisons[decision.Op.Name()], a, b)
		if outcomes[i] == False {
			test = ir.Not(test)
		}
		program.Body.Add(&ir.Assign{Var: holds, X: ir.Call("bitwise_and", holds, test)})
	}
	return program
}

// decided returns an expression without the decisions that have an outcome.
func (d *Decisions) decided(expr ir.Expr, outcomes *Outcomes) ir.Expr {
	outcome := Unknown
	apply, _ := expr.(*ir.Apply)
	if i := slices.Index(d.list, apply); i >= 0 {
		outcome = outcomes[i]
	}
	switch {
	case outcome == Unknown:
		return ir.WithOperands(expr, func(x ir.Expr) ir.Expr { return d.decided(x, outcomes) })
	case !isExtreme(apply):
		return &ir.Const{Typed: apply.Typed, Int: uint64(outcome - False)}
	case outcome == True:
		return d.decided(apply.Args[0], outcomes)
	}
	return d.decided(apply.Args[1], outcomes)
}
