package elemwise

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

// KernelFile is kernels by name: the TOML file that `gpuelem warm` reads, or the copy
// of it that a bundle carries. docs/cli.md describes the file.
type KernelFile struct {
	file    *kernelfile.File
	kernels map[string]func() (*Kernel, error)
}

// LoadKernelFile reads the kernel file or the bundle at path. A mistake in one kernel's
// text is not an error until that kernel is asked for.
func LoadKernelFile(path string) (*KernelFile, error) { return newKernelFile(kernelfile.Load(path)) }

// ParseKernelFile is [LoadKernelFile] for a file's bytes, as go:embed gives them.
func ParseKernelFile(data []byte) (*KernelFile, error) {
	return newKernelFile(kernelfile.Read("kernel file", bytes.NewReader(data)))
}

// MustKernelFile is [ParseKernelFile] for a file that is known to be right. It panics if not.
func MustKernelFile(data []byte) *KernelFile { return must(ParseKernelFile(data)) }

func newKernelFile(file *kernelfile.File, err error) (*KernelFile, error) {
	if err != nil {
		return nil, err
	}
	f := &KernelFile{file, map[string]func() (*Kernel, error){}}
	for _, e := range file.Entries {
		f.kernels[e.Name] = sync.OnceValues(func() (*Kernel, error) {
			if e.Like != "" {
				return f.kernels[e.Like]()
			}
			k, err := kernelfile.Make(e.Definition, NewKernelWithPreamble, NewCUDAKernel, Ufunc)
			if err == nil {
				k.name = e.Name
			}
			return k, err
		})
	}
	return f, nil
}

var errNoKernelFile = errs.Newf(ErrArgs, "the kernel file is not one that LoadKernelFile or ParseKernelFile returned")

// Kernel returns the kernel of a given name, which its entry's args and body, or its ufunc,
// make. The entry's operands and options describe a call to warm, and are no part of the kernel.
func (f *KernelFile) Kernel(name string) (*Kernel, error) {
	if f == nil || f.file == nil {
		return nil, errNoKernelFile
	}
	e, err := f.file.Entry(name)
	if err != nil {
		return nil, errs.Mark(err, ErrArgs)
	}
	k, err := f.kernels[name]()
	if err != nil {
		return nil, f.withWayToMend(e.Locate(err))
	}
	return k, nil
}

// withWayToMend adds to an error about entries how to edit them, if they are inside a bundle.
func (f *KernelFile) withWayToMend(err error) error {
	if err == nil || f.file.Targets == nil {
		return err
	}
	return fmt.Errorf("%w\nThe lines are those of the kernel file inside the bundle. "+
		"To mend it, write it out with `gpuelem extract BUNDLE > kernels.toml`", err)
}

// MustKernel is [KernelFile.Kernel] for a kernel that is known to be right. It panics if not.
func (f *KernelFile) MustKernel(name string) *Kernel { return must(f.Kernel(name)) }
