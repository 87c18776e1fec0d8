package staged

import (
	"errors"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/raise"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file chooses, for each call, between one launch and stages. Like all planning, it does not ask about the device.

const (
	// A thread, or a warp, takes a core whose arrays have up to so many elements better than a stage would.
	threadElements = 64
	warpElements   = 1024
	searchWork     = 200 // for each core, up to which a body that searches is better in one launch than in several
	productWork    = 32  // for each element, from which on a body is bound by its products

	lazyWork     = 4 // how many times the stored body's work the lazy one may do
	waitLaunches = 4 // how many launches take as long as a wait for a value

	// A dimension that a reduction or a loop goes along is compiled in up to this size. If the
	// largest array lacks it, as an image lacks a filter's taps, that goes on up to raise.Large.
	maxKnownSize = 8
)

// sizeRules is what the choice needs to know of a body.
type sizeRules struct {
	shapes   [][]ir.Affine // of its arrays
	counting ir.DimSet     // the dimensions that the extent of a reduction or a loop depends on

	sorts, searches bool
}

func newSizeRules(body *check.Program) (rules sizeRules) {
	seen := map[*ir.Array]bool{}
	ir.Accesses(body.Body, func(a *ir.Access, _ bool) {
		if !seen[a.Array] {
			seen[a.Array], rules.shapes = true, append(rules.shapes, a.Array.Shape)
		}
	})
	ir.Walk(body.Body, func(stmt ir.Stmt) bool {
		if loop, isRange := stmt.(*ir.Range); isRange && !loop.Elements {
			rules.counting |= loop.Counter.Trips().Dims()
		}
		if order, isOrder := stmt.(*ir.OrderRows); isOrder {
			rules.sorts = rules.sorts || !order.Ordering.IsSearch()
			rules.searches = rules.searches || order.Ordering.IsSearch()
		}
		return true
	})
	return rules
}

// largestArray returns how many elements that of a core has, and the dimensions that it has as axes.
func (r *sizeRules) largestArray(dims []int64) (elements float64, axes ir.DimSet) {
	for _, shape := range r.shapes {
		size, own := 1.0, ir.DimSet(0)
		for _, extent := range shape {
			size *= float64(extent.Value(dims))
			if len(extent.Terms) == 1 && extent.Terms[0].Kind == ir.Dimension {
				own |= extent.Dims()
			}
		}
		if size > elements {
			elements, axes = size, own
		}
	}
	return elements, axes
}

// known returns what stages may take for granted of some named dimensions.
func (r *sizeRules) known(dims []int64, ofLargest ir.DimSet) (sizes raise.KnownSizes) {
	for dim, size := range dims {
		if size >= raise.Large || r.counting.Has(dim) && (size <= maxKnownSize || !ofLargest.Has(dim)) {
			sizes[dim] = uint8(min(size, raise.Large))
		}
	}
	return sizes
}

// allLarge is the class of sizes of a large call.
func (p *program) allLarge() (sizes raise.KnownSizes) {
	for dim := range p.Kernel.Dims {
		sizes[dim] = raise.Large
	}
	return sizes
}

type planner struct {
	*program
	shapes     shapes.Dims
	lazy, rows kind.Planner // those of the program's that it has
	asRows     bool         // the call is theirs
	runner     runner
}

func newPlanner(p *program) *planner {
	pl := &planner{program: p, shapes: shapes.NewDims(p.Checked), runner: newRunner(p)}
	if p.lazy != nil {
		pl.lazy = p.lazy.NewPlanner()
	}
	if p.rows != nil {
		pl.rows = p.rows.NewPlanner()
	}
	return pl
}

// Resolve leaves a call to the kind for rows if its rows are short, or if several axes stand for one of them.
func (p *planner) Resolve(c *kind.Call) error {
	err := p.shapes.Resolve(c)
	p.asRows = p.rows != nil && (err != nil || layout.Size(p.shapes.Core) <= threadElements)
	if p.asRows {
		return p.rows.Resolve(c)
	}
	return err
}

func (p *planner) OutputLayout(out int) layout.Layout {
	if p.asRows {
		return p.rows.OutputLayout(out)
	}
	return p.shapes.OutputLayout(out)
}

func (p *planner) Plan(plan *kind.Plan) error {
	if p.asRows {
		return p.rows.Plan(plan)
	}
	plan.Reset()
	dims, err := p.shapes.Sizes()
	if err != nil {
		return err
	}
	call, cores := p.shapes.Call, float64(layout.Size(p.shapes.Shape))
	if err := p.runner.start(call, p.shapes.Shape, p.shapes.Split(), dims); err != nil || cores == 0 {
		return err
	}
	elements, ofLargest := p.sizes.largestArray(dims)
	work := p.work.Operations(dims)
	isLazy := p.lazy != nil && p.planLazily(plan) == nil && plan.Work <= cores*lazyWork*(work+threadElements)
	if isLazy && elements <= threadElements && !p.sizes.searches {
		return nil
	}

	forAll := p.splitFor(raise.KnownSizes{})
	if forAll == nil {
		return p.planLazily(plan)
	}
	s := forAll
	launches, waits := p.runner.estimate(s)
	inParts := waits > 0 || launches > maxPartSteps
	sizes := p.sizes.known(dims[:len(p.Kernel.Dims)], ofLargest)
	// A later part may find no code, and must then run the generic variants of the same stages.
	suitsParts := sizes == p.allLarge()
	if !call.Generic && elements > threadElements && (!inParts || suitsParts) {
		if tuned := p.splitFor(sizes); tuned != nil {
			s = tuned
			launches, waits = p.runner.estimate(s)
		}
	}
	if waits > 0 {
		launches = cores * (launches + waitLaunches*waits) // since the host takes the cores one by one
	}
	isSmall := elements <= threadElements || s.onlyRegions ||
		isLazy && elements <= warpElements && (launches > 1 || work >= productWork*elements)
	// However short the rows, a stage sorts or searches them quicker than a gufunc. Stages also do
	// any work on a table once, where a gufunc does it for each core.
	isSmall = isSmall && !p.sizes.sorts && (!p.sizes.searches || launches > 1 && plan.Work <= searchWork*cores)
	mayBeWhole := !isLazy && (s.hasJumps || isSmall && launches > 1 && !call.Generic) && p.whole() != nil
	if mayBeWhole {
		if err := p.runner.run(plan, p.whole(), false, false); err != nil {
			return err
		}
		mayBeWhole = !p.runner.isTooLarge // stages may store less
	}
	if (isLazy || mayBeWhole) && (isSmall || plan.Time < launches) {
		return nil
	}
	if failed := check.Unmet(p.Body.Asserted, dims); failed != nil {
		return p.Locate(*failed, kind.ErrFault)
	}
	err = p.runner.run(plan, s, waits > 0, inParts || waits > 0)
	if errors.Is(err, errNeedsParts) { // the estimate knows only the first trips of each loop
		if !suitsParts {
			s = forAll
		}
		return p.runner.run(plan, s, false, true)
	}
	return err
}

// planLazily plans the body with no arrays stored, which it must allow.
func (p *planner) planLazily(plan *kind.Plan) error {
	if err := p.lazy.Resolve(p.shapes.Call); err != nil {
		return err
	}
	return p.lazy.Plan(plan)
}

// estimate returns about how many stages a core runs, and how many times the host waits for it.
func (r *runner) estimate(s *split) (launches, waits float64) {
	r.split = s
	r.resetValues()
	repeats := append(make([]float64, 0, 8), 1)
	for _, in := range s.Code {
		times := repeats[len(repeats)-1]
		switch in.Op {
		case raise.StartLoop:
			repeats = append(repeats, times*float64(max(in.Trips.Value(r.values), 1)))
		case raise.NextIteration:
			repeats = repeats[:len(repeats)-1]
		case raise.JumpUnless:
			if _, isKnown := r.evaluateTest(in.Test); !isKnown {
				waits += times
			}
		case raise.Run:
			for _, stage := range s.Stages[in.Segment] {
				if stage.Unless == nil {
					launches += times
				}
			}
		}
	}
	return launches, waits
}
