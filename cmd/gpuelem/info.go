package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/tools/diagnose"
)

const (
	labelWidth  = 11
	statusWidth = 9
	valueWidth  = 80 - labelWidth
)

func infoCommand() *cobra.Command {
	var device deviceFlag
	cmd := &cobra.Command{
		Use:   "info [FUNCTION]",
		Short: "Check the set-up and say how to mend it, or describe one function",
		Long: `Check the device, the driver, NVRTC, the C++ compiler, the cache and the settings, and
compile and run a small kernel. The exit status is 1 if kernels cannot run on the device.

With FUNCTION, which is a name, an alias or an operator, describe that instead.`,
		Example: `  gpuelem info
  gpuelem info arctan2`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: onlyFirst(completeFunction),
		RunE: func(cmd *cobra.Command, words []string) error {
			var s sheet
			var err error
			if len(words) == 1 {
				err = s.function(words[0])
			} else {
				err = s.setUp(cmd, device.name)
			}
			_, writeErr := io.WriteString(cmd.OutOrStdout(), s.String())
			return errors.Join(err, writeErr)
		},
	}
	device.register(cmd)
	return cmd
}

// sheet is a column of labels beside a column of values.
type sheet struct{ strings.Builder }

// add writes a row, unless it has no value.
func (s *sheet) add(label, value string) {
	for line := range strings.Lines(value) {
		fmt.Fprintf(s, "%-*s%s\n", labelWidth, label, strings.TrimSuffix(line, "\n"))
		label = ""
	}
}

func (s *sheet) setUp(cmd *cobra.Command, device string) error {
	report, err := diagnose.Run(device)
	if report.Fallback {
		notef(cmd, noGPU)
	}
	s.add("version", diagnose.Version())
	for _, f := range report.Findings {
		text := strings.ReplaceAll(f.Text, "\n", "\n"+strings.Repeat(" ", statusWidth))
		s.add(f.Part, fmt.Sprintf("%-*s%s", statusWidth, f.Status, text))
	}
	s.add("functions", wrap(functionNames()))
	s.add("primitives", wrap(namesOf(codegen.Primitives())))
	if err == nil && !report.Usable() {
		return fmt.Errorf("kernels cannot run: see what %s", diagnose.Failed)
	}
	return err
}

// functionNames lists what a body can call, and kernelNames the ready kernels.
func functionNames() []string {
	index := []codegen.Function{{Name: "index"}}
	return namesOf(codegen.Functions(), codegen.Reductions(), codegen.Composites(), codegen.ArrayFunctions(), index)
}

func kernelNames() []string {
	shaping := slices.DeleteFunc(codegen.ArrayFunctions(), func(f codegen.Function) bool { return f.Signature == "" })
	return namesOf(codegen.Functions(), codegen.Reductions(), codegen.Composites(), shaping, codegen.Primitives())
}

func namesOf(lists ...[]codegen.Function) (names []string) {
	for _, f := range slices.Concat(lists...) {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	return names
}

func (s *sheet) function(name string) error {
	functions := codegen.Functions()
	hasOperator := func(f codegen.Function) bool { return f.Operator == name && name != "" }
	if i := slices.IndexFunc(functions, hasOperator); i >= 0 {
		name = functions[i].Name
	}
	f, err := codegen.Lookup(name)
	if err != nil {
		return err
	}
	var types []string
	for _, t := range f.Types {
		types = append(types, t.String())
	}
	s.add("function", f.String())
	s.add("aliases", wrap(f.Aliases))
	s.add("operator", f.Operator)
	s.add("kernel", f.Signature)
	s.add("also as", wrap(f.Variations))
	s.add("outputs", strings.Join(f.Outputs, ", "))
	s.add("types", wrap(types))
	s.add("gives", wrap(strings.Fields(f.Doc)))
	return nil
}

// wrap joins words into lines that fit the column of values.
func wrap(words []string) string {
	var lines []string
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= valueWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
