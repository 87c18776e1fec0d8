package elemwise

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
)

// ExplainedStage is a piece of a body that runs as a kernel of one kind.
type ExplainedStage struct {
	Kind          string
	Lines         []int             // of the body, from 1
	Reads, Stores []string          // the names of arrays
	Launches      []ExplainedLaunch // of its first run

	// Runs is how often it is among the call's Launches. If DependsOnData is set, a call may run it more or less often.
	Runs          int
	DependsOnData bool
	// WaitLine is that of the loop or the if whose condition the call waits for after this stage, or 0.
	WaitLine int
}

// stageList collects the distinct stages of a dry run.
type stageList struct {
	program *program
	byKey   map[string]*ExplainedStage
	paths   [][]*ExplainedStage // the runs on each
}

// add notes the stages of one part of a path, whose steps are described by launches.
func (sl *stageList) add(part *codegen.Plan, launches []ExplainedLaunch, path int) {
	if path == len(sl.paths) {
		sl.paths = append(sl.paths, nil)
	}
	if part.Summaries == nil {
		return
	}
	var last *ExplainedStage
	steps := part.Steps
	for _, summary := range part.Summaries() {
		last = sl.find(summary, steps[:summary.Steps], launches[:summary.Steps])
		sl.paths[path] = append(sl.paths[path], last)
		steps, launches = steps[summary.Steps:], launches[summary.Steps:]
	}
	if rest := part.Rest; rest != nil && rest.Waits && last != nil {
		last.WaitLine = sl.program.Line(rest.At)
	}
}

// find returns the same stage for each run that has the same summary and variants.
func (sl *stageList) find(s codegen.StageSummary, steps []codegen.Step, launches []ExplainedLaunch) *ExplainedStage {
	variants := make([]string, len(steps))
	for i, step := range steps {
		variants[i] = step.Variant.String()
	}
	key := fmt.Sprintf("%s %d %q %q %q", s.Kind, s.Lines, s.Reads, s.Stores, variants)
	if sl.byKey[key] == nil {
		sl.byKey[key] = &ExplainedStage{
			Kind:     s.Kind,
			Lines:    slices.Clone(s.Lines),
			Reads:    slices.Clone(s.Reads),
			Stores:   slices.Clone(s.Stores),
			Launches: slices.Clone(launches),
		}
	}
	return sl.byKey[key]
}

// finish returns the stages, with their counts. Paths that were cut short may differ in those for no other reason.
func (sl *stageList) finish(isCut bool) (list []ExplainedStage) {
	var order []*ExplainedStage
	var counts []map[*ExplainedStage]int
	for _, runs := range sl.paths {
		count := map[*ExplainedStage]int{}
		var distinct []*ExplainedStage
		for _, stage := range runs {
			count[stage]++
			if count[stage] == 1 {
				distinct = append(distinct, stage)
			}
		}
		order, counts = mergeStages(order, distinct), append(counts, count)
	}
	for _, stage := range order {
		stage.Runs = counts[0][stage]
		stage.DependsOnData = slices.ContainsFunc(counts, func(count map[*ExplainedStage]int) bool {
			return count[stage] == 0 || !isCut && count[stage] != stage.Runs
		})
		list = append(list, *stage)
	}
	return list
}

// mergeStages adds another path's. Each new one goes before the one that follows it there, so
// both branches of an if come before what is after it.
func mergeStages(order, path []*ExplainedStage) []*ExplainedStage {
	next := len(order)
	for _, stage := range slices.Backward(path) {
		if i := slices.Index(order, stage); i >= 0 {
			next = i
		} else {
			order = slices.Insert(order, next, stage)
		}
	}
	return order
}
