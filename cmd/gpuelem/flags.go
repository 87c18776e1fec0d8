package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/workload"
)

const operandHelp = `BODY is the kernel's text, or @FILE. An OPERAND is NAME=VALUE, with one of these values:

  a.npy                a NumPy file
  2.5                  a scalar, which takes its type from the arrays that it meets
  [[1,2],[3,4]]        an array of the declared type, else of NumPy's default type
  float32[8192,512]    seeded random data of that type and shape
  a.npy[::-1, ::2]     a view: [...], .T, .transpose(...) or .reshape(...)
  x[1:]                a view of the operand named x`

// kernelFlags are the flags of the commands that take BODY OPERAND...
type kernelFlags struct{ signature, order string }

func (f *kernelFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.signature, "args", "", "the kernel's `signature`, such as 'float32 a, T b -> out' (default: found from BODY)")
	cmd.Flags().StringVar(&f.order, "order", "K", "axis `order` of new outputs: C, F, or K to follow the inputs")
}

// workload joins the flags to the words BODY OPERAND...
func (f *kernelFlags) workload(words []string) (workload.Workload, error) {
	if len(words) == 0 {
		return workload.Workload{}, usagef("missing the kernel's body, such as 'out = a*b'")
	}
	order, err := workload.ParseOrder(f.order)
	if err != nil {
		return workload.Workload{}, usageError{err}
	}
	operands, err := assignments(words[1:], "operand", "NAME=VALUE")
	if err != nil {
		return workload.Workload{}, err
	}
	body := words[0]
	if path, ok := strings.CutPrefix(body, "@"); ok {
		body, err = workload.ReadText(path)
	}
	return workload.Workload{Name: "kernel", Args: f.signature, Body: body, Operands: operands, Order: order}, err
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

// deviceFlag is the value of --device.
type deviceFlag struct{ name string }

func (f *deviceFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "device", "auto", "`device` to use: cpu, cuda:N, or auto for $GPUELEM_DEVICE, else a GPU, else the CPU")
}

// use calls work with the device open.
func (f *deviceFlag) use(cmd *cobra.Command, work func(*elemwise.Device) error) error {
	dev, err := elemwise.Open(f.name)
	if err != nil {
		return err
	}
	if dev.Info().Fallback {
		notef(cmd, "no NVIDIA GPU found, so using the CPU device")
	}
	return errors.Join(work(dev), dev.Close())
}
