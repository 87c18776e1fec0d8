package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/driver/cuda"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

// addCompletions says what the shell may offer for each flag's value. It offers files only where asked to.
func addCompletions(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	byFlag := map[string]cobra.CompletionFunc{
		"device":   oneOf("auto", "cpu", "cuda:0"), // asking the driver for more can take seconds
		"emit":     oneOf("cuda", "ptx", "cubin", "plan", "ir"),
		"order":    oneOf("C", "F", "K"),
		"lang":     oneOf(kernelfile.LangCUDA),
		"dtype":    oneOf(typeNames("")...),
		"casting":  oneOf("no", "safe", "same_kind", "unsafe"),
		"method":   oneOf("reduce", "accumulate", "reduceat"),
		"axis":     oneOf("all"),
		"arch":     completeArch,
		"preamble": anyFile,
		"bundle":   anyFile,
		"where":    completeValue,
		"at":       completeValue,
		"output":   completeOutput,
	}
	for _, cmd := range root.Commands() {
		for name, complete := range byFlag {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // fails where the command has no such flag
		}
	}
}

var anyFile = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)

func oneOf(choices ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return offer(typed, choices)
	}
}

// offer returns the choices that go on from what was typed. No space follows one that is half a word.
func offer(typed string, choices ...[]string) ([]string, cobra.ShellCompDirective) {
	isOther := func(choice string) bool { return !strings.HasPrefix(choice, typed) }
	fit := slices.DeleteFunc(slices.Concat(choices...), isOther)
	if slices.ContainsFunc(fit, func(choice string) bool { return strings.ContainsAny(choice[len(choice)-1:], `=[/\`) }) {
		return fit, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return fit, cobra.ShellCompDirectiveNoFileComp
}

func after(start string, words []string) (joined []string) {
	for _, word := range words {
		joined = append(joined, start+word)
	}
	return joined
}

// pathsIn lists the folders, and the files with an extension, in the folder of a half-typed path.
// The shell's own list would not do, as it cannot follow NAME= or be mixed with other words.
func pathsIn(typed, extension string) (paths []string) {
	dir, base := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, e := range entries {
		path := dir + e.Name()
		switch info, err := os.Stat(path); {
		case err != nil || e.Name()[0] == '.' && base == "":
		case info.IsDir():
			paths = append(paths, path+string(filepath.Separator))
		case strings.HasSuffix(path, extension):
			paths = append(paths, path)
		}
	}
	return paths
}

func typeNames(suffix string) (names []string) {
	for _, t := range dtype.All() {
		names = append(names, t.String()+suffix)
	}
	return names
}

func completeArch(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	if cmd.Name() != "warm" {
		return offer(typed, cuda.KnownArchs())
	}
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	return offer(typed, after(earlier, append(cuda.KnownArchs(), "cpu")))
}

// values lists what the value of an operand may start with.
func values(typed string) []string { return append(pathsIn(typed, ".npy"), typeNames("[")...) }

func completeValue(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return offer(typed, values(typed))
}

func completeOutput(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	if name, path, named := strings.Cut(typed, "="); named {
		return offer(typed, after(name+"=", pathsIn(path, ".npy")))
	}
	return offer(typed)
}

// complete is for the words BODY OPERAND...
func (f *kernelFlags) complete(_ *cobra.Command, words []string, typed string) ([]string, cobra.ShellCompDirective) {
	if path, isFile := strings.CutPrefix(typed, "@"); len(words) == 0 && isFile {
		return offer(typed, after("@", pathsIn(path, "")))
	}
	if len(words) == 0 {
		return offer(typed, kernelNames())
	}
	if name, value, named := strings.Cut(typed, "="); named {
		return offer(typed, after(name+"=", values(value)))
	}
	return offer(typed, f.missingInputs(words))
}

// missingInputs lists NAME= for each input that has no operand yet. A kernel with a mistake has none.
func (f *kernelFlags) missingInputs(words []string) (names []string) {
	e, err := f.entry(words)
	if err != nil {
		return nil
	}
	k, err := workload.Kernel(e)
	if err != nil {
		return nil
	}
	for _, arg := range k.Signatures()[0] {
		if arg.In && e.Operands[arg.Name] == "" {
			names = append(names, arg.Name+"=")
		}
	}
	return names
}

// completeBench adds the words FILE.toml NAME... to those that complete knows.
func (f *kernelFlags) completeBench(
	cmd *cobra.Command, words []string, typed string,
) ([]string, cobra.ShellCompDirective) {
	if len(words) > 0 && isKernelFile(words[0]) {
		var names []string
		if file, err := kernelfile.Load(words[0]); err == nil {
			for _, e := range file.Entries {
				if !slices.Contains(words[1:], e.Name) {
					names = append(names, e.Name)
				}
			}
		}
		return offer(typed, names)
	}
	choices, directive := f.complete(cmd, words, typed)
	if len(words) > 0 {
		return choices, directive
	}
	return offer(typed, pathsIn(typed, ".toml"), choices)
}

// onlyFirst is for a command that takes one word.
func onlyFirst(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, words []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(words) > 0 {
			return offer(typed)
		}
		return complete(cmd, words, typed)
	}
}

func completeFunction(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return offer(typed, functionNames(), namesOf(codegen.Primitives()))
}

func completeEntryID(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	entries, _ := cache.Open(cache.DefaultDir(), 0).List()
	var ids []string
	for _, e := range entries {
		if e.Err == nil {
			ids = append(ids, e.ID[:shortID]+"\t"+printable(e.Name)+" ("+e.Target+")")
		}
	}
	return offer(typed, ids)
}
