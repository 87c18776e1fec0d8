// Package operand turns the operands of a command line or a kernel file, such
// as "a.npy[::-1]" or "float32[8,3].T", into types and layouts, and back. It needs no device.
package operand

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
)

// ErrMissing marks an input that has no operand.
var ErrMissing = errors.New("no operand")

// List is the operands of one call, parsed and checked against the kernel's
// arguments. Nothing has been read or allocated for it.
type List struct {
	args   []codegen.Arg
	values map[string]value
	roots  map[string]string // for each operand, the one that owns its memory
}

// Parse reads the text of each named operand. Relative paths start from dir.
func Parse(args []codegen.Arg, texts map[string]string, dir string) (*List, error) {
	values, err := parseValues(texts, dir)
	if err != nil {
		return nil, err
	}
	l := &List{args: args, values: values, roots: map[string]string{}}

	unused := maps.Clone(texts)
	var argNames []string
	for _, arg := range args {
		argNames = append(argNames, arg.Name)
		if _, given := texts[arg.Name]; !given {
			continue
		}
		chain, err := l.follow(arg.Name)
		if err != nil {
			return nil, err
		}
		for _, name := range chain {
			l.roots[name] = chain[len(chain)-1]
			delete(unused, name)
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("nothing uses operand %s (the arguments are %s)",
			strings.Join(slices.Sorted(maps.Keys(unused)), ", "), strings.Join(argNames, ", "))
	}
	for _, arg := range args {
		if _, given := texts[arg.Name]; arg.In && !arg.Optional && !given {
			return nil, fmt.Errorf("input %[1]s has %[2]w: "+
				"give one such as %[1]s=2.5, %[1]s=FILE.npy or %[1]s=\"float32[1024]\"", arg.Name, ErrMissing)
		}
	}
	return l, nil
}

func parseValues(texts map[string]string, dir string) (map[string]value, error) {
	values := map[string]value{}
	names := slices.Sorted(maps.Keys(texts))
	for _, name := range names {
		v, err := parseValue(strings.TrimSpace(texts[name]), names)
		if err != nil {
			return nil, fmt.Errorf("operand %s: %w", name, err)
		}
		if path, ok := v.source.(File); ok && !filepath.IsAbs(string(path)) && dir != "" {
			v.source = File(filepath.Join(dir, string(path)))
		}
		values[name] = v
	}
	return values, nil
}

// follow returns name, the operand that it is a view of, and so on to the last.
func (l *List) follow(name string) ([]string, error) {
	chain := []string{name}
	for {
		next, ok := l.values[chain[len(chain)-1]].source.(reference)
		if !ok {
			return chain, nil
		}
		seen := slices.Contains(chain, string(next))
		chain = append(chain, string(next))
		if seen {
			return nil, fmt.Errorf("operand %s is a view of itself: %s", next, strings.Join(chain, " -> "))
		}
	}
}

// declaredType returns the type that the signature gives a root operand, or else
// one of its views, or else the zero Type.
func (l *List) declaredType(root string) dtype.Type {
	var t dtype.Type
	for _, arg := range l.args {
		if arg.Type != 0 && l.roots[arg.Name] == root && (t == 0 || arg.Name == root) {
			t = arg.Type
		}
	}
	return t
}
