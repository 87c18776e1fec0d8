// Gpuelem runs, shows, times and precompiles elementwise kernels from the command line:
//
//	gpuelem run 'out = a*b' 'a=[[1],[2],[3]]' 'b=[10,20]'
//
// It holds flags and printing only. docs/cli.md is its reference.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/tools/diagnose"
)

// Exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

// usageError is a mistake in the form of the command line.
type usageError struct{ error }

// errReported is a failure whose causes have been printed.
var errReported = errors.New("failed")

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	accepted := false // cobra's own errors all come before this is set
	root := &cobra.Command{
		Use:              "gpuelem",
		Short:            "Run NumPy-style expressions over broadcast arrays on a GPU",
		Example:          `  gpuelem run 'out = a*b' 'a=[[1],[2],[3]]' 'b=[10,20]'`,
		Version:          diagnose.Version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { accepted = true },
	}
	root.AddCommand(
		runCommand(), dumpCommand(), benchCommand(), warmCommand(), extractCommand(), cacheCommand(), infoCommand(),
	)
	addCompletions(root)

	cmd, err := root.ExecuteC()
	if err == nil {
		return
	}
	if !errors.Is(err, errReported) {
		notef(cmd, "%v", err)
	}
	if _, usage := errors.AsType[usageError](err); usage || !accepted || errors.Is(err, elemwise.ErrDeviceName) {
		fmt.Fprintf(cmd.ErrOrStderr(), "See '%s --help'.\n", cmd.CommandPath())
		os.Exit(exitUsage)
	}
	os.Exit(exitFailure)
}

// newBar returns a progress bar that leaves nothing behind, and that is drawn only on a terminal.
func newBar(w io.Writer, description string, total int, more ...progressbar.Option) *progressbar.ProgressBar {
	if f, ok := w.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		w = io.Discard
	}
	return progressbar.NewOptions(total, append(more,
		progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(description),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(false), progressbar.OptionClearOnFinish())...)
}

// notef tells the user something that is not a result.
func notef(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintf(cmd.ErrOrStderr(), "gpuelem: "+format+"\n", args...)
}
