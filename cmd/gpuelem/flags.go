package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

const operandHelp = `BODY is the kernel's text, @FILE, or a function's name. ` +
	`An OPERAND is NAME=VALUE, with one of these values:

  a.npy                a NumPy file
  2.5                  a scalar, which takes its type from the arrays that it meets
  float32(2.5)         a scalar of that type
  [[1,2],[3,4]]        an array of the declared type, else of NumPy's default type
  float32[8192,512]    seeded random data of that type and shape
  int32[9].below(4)    the same in whole numbers, or in order with .ascending(AXIS) or .descending(AXIS)
  a.npy[::-1, ::2]     a view: [...], .T, .transpose(...), .reshape(...) or .as_strided(...)
  x[1:]                a view of the operand named x`

const noGPU = "no NVIDIA GPU found, so using the CPU device"

// kernelFlags are the flags of the commands that take BODY OPERAND...
type kernelFlags struct {
	kernelfile.Entry
	preamblePath string
	set          *pflag.FlagSet
}

func (f *kernelFlags) register(cmd *cobra.Command) {
	f.set = pflag.NewFlagSet("kernel", pflag.ContinueOnError)
	f.set.StringVar(&f.Args, "args", "",
		"the kernel's `signature`, such as 'float32 a, T b -> out' (default: found from BODY)")
	f.set.StringVar(&f.Lang, "lang", "", "the `language` of BODY: cuda for CUDA C (default: the kernel language)")
	f.set.StringVar(&f.preamblePath, "preamble", "", "a `file` of functions for BODY to call, in the language of BODY")
	f.set.BoolVar(&f.FastMath, "fast-math", false, "compile with CUDA's fast math, which gives up NumPy's answers")
	f.set.StringVar(&f.Order, "order", "K", "axis `order` of new outputs: C, F, or K to follow the inputs")
	f.set.StringVar(&f.DType, "dtype", "", "compute the results in this `type`")
	f.set.StringVar(&f.Casting, "casting", "", "the `rule` for conversions: no, safe, same_kind or unsafe")
	f.set.StringVar(&f.Where, "where", "", "run only where this `VALUE`, a mask of bools, is true")
	f.set.StringArrayVar(&f.At, "at", nil,
		"update the first input at the indices in this `VALUE` (repeat it for more axes)")
	f.set.Func("axis", "the `axes` that stand for the core dimensions, such as 0,2 or all", func(text string) error {
		if f.Axis != nil && f.Axis != text { // completion parses each flag twice
			return errors.New("give all the axes at once, as in --axis 0,1")
		}
		f.Axis = text
		return nil
	})
	f.set.BoolVar(&f.Keepdims, "keepdims", false, "keep the reduced axes, with size 1")
	f.set.Func("dim", "the size of a core dimension that only outputs have, as `NAME=SIZE` (may be repeated)", f.addDims)
	f.set.IntSliceVar(&f.Shape, "shape", nil, "`sizes` such as 3,4, which broadcast with the operands' shapes")
	f.set.StringVar(&f.Method, "method", "", "fold with the kernel, by this `method`: reduce, accumulate or reduceat")
	f.set.BoolVar(&f.Associative, "associative", false, "declare that the kernel may fold in parallel")
	cmd.Flags().AddFlagSet(f.set)
	cmd.ValidArgsFunction = f.complete
}

// addDims reads a list such as "m=2,n=5".
func (f *kernelFlags) addDims(text string) error {
	if f.Dim == nil {
		f.Dim = map[string]int{}
	}
	for item := range strings.SplitSeq(text, ",") {
		name, digits, _ := strings.Cut(item, "=")
		size, err := strconv.Atoi(strings.TrimSpace(digits))
		name = strings.TrimSpace(name)
		if name == "" || err != nil || size < 0 {
			return errors.New("write a dimension's name and its size, as in --dim n=5")
		}
		if earlier, repeated := f.Dim[name]; repeated && earlier != size {
			return fmt.Errorf("dimension %s is given twice", name)
		}
		f.Dim[name] = size
	}
	return nil
}

// changed returns the name of one of the flags that was given, or "".
func (f *kernelFlags) changed() (name string) {
	f.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			name = flag.Name
		}
	})
	return name
}

// bareName matches what cannot be a body, and so must be a function's name.
var bareName = regexp.MustCompile(`^\w+$`)

// entry joins the flags to the words BODY OPERAND...
func (f *kernelFlags) entry(words []string) (kernelfile.Entry, error) {
	if len(words) == 0 {
		return kernelfile.Entry{}, usagef("missing the kernel's body, such as 'out = a*b'")
	}
	e := f.Entry
	if f.set.Changed("preamble") && f.preamblePath == "" {
		return e, usagef("--preamble takes the path of a file")
	}
	_, orderErr := elemwise.ParseOrder(e.Order)
	_, err := e.ParseOptions()
	if err := cmp.Or(orderErr, err, e.CheckLang()); err != nil {
		return e, usageError{err}
	}
	if e.Operands, err = assignments(words[1:], "operand", "NAME=VALUE"); err != nil {
		return e, err
	}
	if f.preamblePath != "" {
		if e.Preamble, err = kernelfile.ReadText(f.preamblePath); err != nil {
			return e, fmt.Errorf("reading the preamble: %w", err)
		}
	}
	e.Name = "kernel"
	switch path, isFile := strings.CutPrefix(words[0], "@"); {
	case isFile:
		e.Body, err = kernelfile.ReadText(path)
	case bareName.MatchString(words[0]) && e.Args == "" && e.Lang == "":
		e.Ufunc = words[0]
	default:
		e.Body = words[0]
	}
	return e, err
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
	cmd.Flags().StringVar(&f.name, "device", "auto",
		"`device` to use: cpu, cuda:N, or auto for $GPUELEM_DEVICE, else a GPU, else the CPU")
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
