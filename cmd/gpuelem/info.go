package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/elemwise"
)

const (
	labelWidth = 11
	valueWidth = 80 - labelWidth
)

func infoCommand() *cobra.Command {
	var device deviceFlag
	cmd := &cobra.Command{
		Use:   "info [FUNCTION]",
		Short: "Describe the device, the compiler and the cache, or one function",
		Example: `  gpuelem info
  gpuelem info arctan2`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, words []string) error {
			var s sheet
			var err error
			if len(words) == 1 {
				err = s.function(words[0])
			} else {
				// The functions are worth listing also where no device opens.
				err = device.use(cmd, s.device)
				s.functions()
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

func (s *sheet) device(dev *elemwise.Device) error {
	info := dev.Info()
	s.add("device", fmt.Sprintf("%s: %s (%s)", info.ID, info.Name, info.Arch))
	if info.Memory > 0 {
		s.add("memory", humanize.IBytes(uint64(info.Memory)))
	}
	s.add("back end", info.Backend)
	s.add("driver", cmp.Or(info.Driver, "none"))
	compiler, err := dev.Compiler()
	if err != nil {
		compiler = "none, so only cached kernels run:\n" + err.Error()
	}
	s.add("compiler", compiler)
	s.add("cache", cmp.Or(info.CacheDir, "in memory only"))
	return nil
}

func (s *sheet) functions() {
	var names []string
	for _, f := range slices.Concat(codegen.Functions(), codegen.Reductions()) {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	s.add("functions", wrap(names))
}

func (s *sheet) function(name string) error {
	functions := codegen.Functions()
	if i := slices.IndexFunc(functions, func(f codegen.Function) bool { return f.Operator == name && name != "" }); i >= 0 {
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
