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
	list    []ExplainedStage
	byKey   map[string]int // places in the list
	runs    []map[int]int  // for each path, how often it has the stage at each place
}

// add notes the stages of one part of a path, whose steps are described by launches.
func (sl *stageList) add(part *codegen.Plan, launches []ExplainedLaunch, path int) {
	if path == len(sl.runs) {
		sl.runs = append(sl.runs, map[int]int{})
	}
	if part.Summaries == nil {
		return
	}
	steps, last := part.Steps, -1
	for _, summary := range part.Summaries() {
		last = sl.place(summary, steps[:summary.Steps], launches[:summary.Steps])
		sl.runs[path][last]++
		steps, launches = steps[summary.Steps:], launches[summary.Steps:]
	}
	if rest := part.Rest; rest != nil && rest.Waits && last >= 0 {
		sl.list[last].WaitLine = sl.program.Line(rest.At)
	}
}

// place returns where a stage is in the list, and adds it if need be.
func (sl *stageList) place(s codegen.StageSummary, steps []codegen.Step, launches []ExplainedLaunch) int {
	key := fmt.Sprintf("%s %d %q %q", s.Kind, s.Lines, s.Reads, s.Stores)
	for _, step := range steps {
		key += " " + step.Variant.String()
	}
	if _, isListed := sl.byKey[key]; !isListed {
		sl.byKey[key] = len(sl.list)
		sl.list = append(sl.list, ExplainedStage{
			Kind:     s.Kind,
			Lines:    slices.Clone(s.Lines),
			Reads:    slices.Clone(s.Reads),
			Stores:   slices.Clone(s.Stores),
			Launches: slices.Clone(launches),
		})
	}
	return sl.byKey[key]
}

// finish returns the list, with the counts. Paths that were cut short differ in those for no other reason.
func (sl *stageList) finish(isCut bool) []ExplainedStage {
	for i := range sl.list {
		stage := &sl.list[i]
		stage.Runs = sl.runs[0][i]
		stage.DependsOnData = slices.ContainsFunc(sl.runs, func(runs map[int]int) bool {
			return runs[i] == 0 || !isCut && runs[i] != stage.Runs
		})
	}
	return sl.list
}
