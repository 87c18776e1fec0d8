package operand

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/npyformat"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// Operand is a scalar, or a view of an array.
type Operand struct {
	Scalar scalar.Value // zero for an array
	DType  dtype.Type
	Layout layout.Layout
	Root   string // the operand that owns the array
}

// IsScalar reports whether o is a scalar.
func (o Operand) IsScalar() bool { return o.Scalar.DType != 0 }

// Source is where an array's elements come from: a File, Data or Random.
type Source interface {
	describe() (dtype.Type, layout.Layout, error)
}

// File is the path of a .npy file.
type File string

// Data is an array that was written out as lists.
type Data struct {
	DType dtype.Type
	Shape []int
	Bytes []byte // in C order
}

func (f File) describe() (dtype.Type, layout.Layout, error) {
	onlyHeader := func(h npyformat.Header, _ io.Reader) (npyformat.Header, error) { return h, nil }
	h, err := npyformat.WithFile(string(f), onlyHeader)
	return h.DType, h.Layout(), err
}

func (d Data) describe() (dtype.Type, layout.Layout, error) { return d.DType, layout.C(d.Shape), nil }

// Opener makes the array of the operand root, and says what it is.
type Opener func(root string, source Source) (dtype.Type, layout.Layout, error)

// Describe is Resolve for a caller that needs no elements. It reads only the headers of files.
func (l *List) Describe() (map[string]Operand, error) {
	return l.Resolve(func(_ string, source Source) (dtype.Type, layout.Layout, error) { return source.describe() })
}

// Resolve opens each array once, and returns the arguments' operands by name.
func (l *List) Resolve(open Opener) (map[string]Operand, error) {
	resolved := map[string]Operand{}
	for _, name := range slices.Sorted(maps.Keys(l.values)) {
		if err := l.resolve(name, open, resolved); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(resolved, func(name string, _ Operand) bool {
		return !slices.ContainsFunc(l.args, func(arg codegen.Arg) bool { return arg.Name == name })
	})
	return resolved, nil
}

func (l *List) resolve(name string, open Opener, resolved map[string]Operand) (err error) {
	if _, done := resolved[name]; done {
		return nil
	}
	v, o := l.values[name], Operand{Root: name}
	switch source := v.source.(type) {
	case reference:
		if err := l.resolve(string(source), open, resolved); err != nil {
			return err
		}
		o = resolved[string(source)]
	case scalar.Value:
		o.Scalar, o.DType = source, source.DType
	case literal:
		var data Data
		if data, err = source.data(l.declaredType(name)); err == nil {
			o.DType, o.Layout, err = open(name, data)
		}
	case Source:
		o.DType, o.Layout, err = open(name, source)
	}
	if o.IsScalar() && len(v.views) > 0 {
		err = errors.New("a scalar has no views")
	}
	for i := 0; i < len(v.views) && err == nil; i++ {
		o.Layout, err = v.views[i](o.Layout)
	}
	if err != nil {
		return fmt.Errorf("operand %s: %w", name, err)
	}
	resolved[name] = o
	return nil
}
