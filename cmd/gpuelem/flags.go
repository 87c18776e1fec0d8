package main

import (
	"errors"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

const operandHelp = `BODY is the kernel's text, or @FILE. An OPERAND is NAME=VALUE, with one of these values:

  a.npy                a NumPy file
  2.5                  a scalar, which takes its type from the arrays that it meets
  float32(2.5)         a scalar of that type
  [[1,2],[3,4]]        an array of the declared type, else of NumPy's default type
  float32[8192,512]    seeded random data of that type and shape
  a.npy[::-1, ::2]     a view: [...], .T, .transpose(...), .reshape(...) or .as_strided(...)
  x[1:]                a view of the operand named x`

const noGPU = "no NVIDIA GPU found, so using the CPU device"

// kernelFlags are the flags of the commands that take BODY OPERAND...
type kernelFlags struct{ signature, order string }

func (f *kernelFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.signature, "args", "", "the kernel's `signature`, such as 'float32 a, T b -> out' (default: found from BODY)")
	cmd.Flags().StringVar(&f.order, "order", "K", "axis `order` of new outputs: C, F, or K to follow the inputs")
}

// entry joins the flags to the words BODY OPERAND...
func (f *kernelFlags) entry(words []string) (kernelfile.Entry, error) {
	if len(words) == 0 {
		return kernelfile.Entry{}, usagef("missing the kernel's body, such as 'out = a*b'")
	}
	if _, err := elemwise.ParseOrder(f.order); err != nil {
		return kernelfile.Entry{}, usageError{err}
	}
	operands, err := assignments(words[1:], "operand", "NAME=VALUE")
	if err != nil {
		return kernelfile.Entry{}, err
	}
	body := words[0]
	if path, ok := strings.CutPrefix(body, "@"); ok {
		body, err = kernelfile.ReadText(path)
	}
	return kernelfile.Entry{Name: "kernel", Definition: kernelfile.Definition{Args: f.signature, Body: body}, Operands: operands, Order: f.order}, err
}

// assignments splits each word at its first equals sign.
func assignments(words []string, what, form string) (map[string]string, error) {
	values := map[string]string{}
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		name = strings.TrimSpace(name)
		if name == "" || value == "" {
			return nil, usagef("%s %.40q is not of the form %s", what, word, form)
		}
		if _, repeated := values[name]; repeated {
			return nil, usagef("%s %s is given twice", what, name)
		}
		values[name] = value
	}
	return values, nil
}

// deviceFlag is the value of --device, and of --verbose where a command has that.
type deviceFlag struct {
	name    string
	verbose bool
}

func (f *deviceFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "device", "auto", "`device` to use: cpu, cuda:N, or auto for $GPUELEM_DEVICE, else a GPU, else the CPU")
}

// logTo shows the library's warnings, or all its events.
func logTo(cmd *cobra.Command, verbose bool) elemwise.DeviceOption {
	options := slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}
	if verbose {
		options.Level = slog.LevelDebug
	}
	return elemwise.WithLogger(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &options)))
}

// use calls work with the device open.
func (f *deviceFlag) use(cmd *cobra.Command, work func(*elemwise.Device) error) error {
	dev, err := elemwise.Open(f.name, logTo(cmd, f.verbose))
	if err != nil {
		return err
	}
	if dev.Info().Fallback {
		notef(cmd, noGPU)
	}
	return errors.Join(work(dev), dev.Close())
}
