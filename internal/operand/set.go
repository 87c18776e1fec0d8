package operand

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/npy"
)

// Set is the operands of one call, as arrays and scalars.
type Set struct {
	list  *List
	dev   *elemwise.Device // nil for placeholders
	built map[string]any
	owned []*elemwise.Array
}

// Load makes the operands on dev. The caller closes the result.
func (l *List) Load(dev *elemwise.Device) (*Set, error) {
	s := &Set{list: l, dev: dev, built: map[string]any{}}
	for _, name := range slices.Sorted(maps.Keys(l.values)) {
		if err := s.build(name); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// Placeholders makes operands that have their layouts and no memory, so it needs
// no device, and the result needs no Close.
func (l *List) Placeholders() (*Set, error) { return l.Load(nil) }

func (s *Set) build(name string) error {
	if _, done := s.built[name]; done {
		return nil
	}
	v := s.list.values[name]
	var (
		base any
		err  error
	)
	switch source := v.source.(type) {
	case reference:
		if err := s.build(string(source)); err != nil {
			return err
		}
		base = s.built[string(source)]
	case number:
		base = source.value
	case file:
		base, err = s.own(source.load(s.dev))
	case random:
		base, err = s.own(source.load(s.dev, name))
	case literal:
		base, err = s.own(source.load(s.dev, s.list.declaredType(name)))
	}
	if err == nil {
		s.built[name], err = applyViews(base, v.views)
	}
	if err != nil {
		return fmt.Errorf("operand %s: %w", name, err)
	}
	return nil
}

func (s *Set) own(a *elemwise.Array, err error) (*elemwise.Array, error) {
	if err == nil && s.dev != nil {
		s.owned = append(s.owned, a)
	}
	return a, err
}

// Args returns the kernel's operands by name, and an option that names their device.
func (s *Set) Args() []any {
	var args []any
	for _, arg := range s.list.args {
		if v, given := s.built[arg.Name]; given {
			args = append(args, elemwise.Named(arg.Name, v))
		}
	}
	if s.dev != nil {
		args = append(args, elemwise.On(s.dev))
	}
	return args
}

// Has reports whether there is an operand of that name. If there is one for an
// output, the Set owns that output.
func (s *Set) Has(name string) bool {
	_, ok := s.built[name]
	return ok
}

// InputBytes returns the fewest bytes that a call must read. Views of one array
// count for no more than the array does.
func (s *Set) InputBytes() int {
	viewed := map[string]int{}
	for _, arg := range s.list.args {
		if arg.In {
			viewed[s.list.roots[arg.Name]] += s.bytes(arg.Name)
		}
	}
	total := 0
	for root, n := range viewed {
		total += min(n, s.bytes(root))
	}
	return total
}

func (s *Set) bytes(name string) int {
	if a, ok := s.built[name].(*elemwise.Array); ok {
		return a.Size() * a.DType().Size()
	}
	return 0
}

// Close frees the arrays.
func (s *Set) Close() error {
	var errs []error
	for _, a := range s.owned {
		errs = append(errs, a.Close())
	}
	s.owned = nil
	return errors.Join(errs...)
}

// file is the path of a .npy file.
type file string

func (f file) load(dev *elemwise.Device) (*elemwise.Array, error) {
	if dev == nil {
		return npy.Stat(string(f))
	}
	return npy.Load(dev, string(f))
}
