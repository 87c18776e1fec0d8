package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/elemwise"
)

// plan lists the call's stages, or if it has none, its launches.
func (e explained) plan() []byte {
	text := fmt.Appendf(nil, "%s kernel: %s\n", e.Kind, e.signature())
	for i, stage := range e.Stages {
		text = e.appendStage(text, i+1, stage)
	}
	if len(e.Stages) == 0 {
		for i, launch := range e.Launches {
			text = fmt.Appendf(text, "step %d: %s\n", i+1, e.launch(launch))
		}
	}
	if e.ScratchBytes > 0 {
		text = fmt.Appendf(text, "scratch: %d bytes\n", e.ScratchBytes)
	}
	return text
}

func (e explained) launch(l elemwise.ExplainedLaunch) string {
	return fmt.Sprintf("%s <<<%d, %d>>>", e.Kernels[l.Kernel].Variant, l.Blocks, l.Threads)
}

func (e explained) appendStage(text []byte, number int, stage elemwise.ExplainedStage) []byte {
	heading := []string{stage.Kind}
	if len(stage.Lines) > 0 {
		heading = append(heading, formatLines(stage.Lines))
	}
	switch {
	case stage.DependsOnData:
		heading = append(heading, "as often as the data decides")
	case stage.Runs > 1 && e.IsCut:
		heading = append(heading, fmt.Sprintf("at least %d times", stage.Runs))
	case stage.Runs > 1:
		heading = append(heading, fmt.Sprintf("%d times", stage.Runs))
	}
	text = fmt.Appendf(text, "stage %d: %s\n", number, strings.Join(heading, ", "))
	text = fmt.Appendf(text, "  reads %s; stores %s\n", formatNames(stage.Reads), formatNames(stage.Stores))
	for _, launch := range stage.Launches {
		text = fmt.Appendf(text, "  %s\n", e.launch(launch))
	}
	if stage.WaitLine > 0 {
		text = fmt.Appendf(text, "wait: for the condition on line %d\n", stage.WaitLine)
	}
	return text
}

func formatNames(names []string) string {
	if len(names) == 0 {
		return "nothing"
	}
	return strings.Join(names, ", ")
}

// formatLines joins those that follow one another, as in "lines 1-3 7".
func formatLines(lines []int) string {
	if len(lines) == 1 {
		return "line " + strconv.Itoa(lines[0])
	}
	text := []byte("lines")
	for i, line := range lines {
		continues := i > 0 && lines[i-1] == line-1
		goesOn := i+1 < len(lines) && lines[i+1] == line+1
		switch {
		case !continues:
			text = fmt.Appendf(text, " %d", line)
		case !goesOn:
			text = fmt.Appendf(text, "-%d", line)
		}
	}
	return string(text)
}
