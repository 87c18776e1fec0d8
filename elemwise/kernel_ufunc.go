package elemwise

import "github.com/gpuelem/gpuelem/codegen"

// Ufunc returns the kernel that applies one of the language's functions or reductions, by its name or an
// alias. Package ufunc has them all. It does no work until it is used, which is when an
// unknown name is an error. An optional input may be left out, or be nil.
func Ufunc(name string) *Kernel {
	k := &Kernel{name: name, ufunc: name}
	if name == "" {
		k.parseUfunc() // for its error, since self would take k for a kernel of another kind
	}
	return k
}

func (k *Kernel) parseUfunc() {
	if k.parsed != nil || k.err != nil {
		return // derive made it
	}
	var err error
	if k.parsed, err = codegen.ParseFunction(k.ufunc); err != nil {
		k.err = kindError{err, ErrArgs}
		return
	}
	k.args, k.outputs = k.parsed.Args(), k.parsed.Outputs()
}

// spare counts the operands with no name that are left over for a function's optional inputs.
func (c *call) spare(args []any) (n int, err error) {
	// A reduction's are given only by name, since NumPy has the axis in that place.
	if c.kernel.ufunc == "" || c.kernel.isReduction() {
		return 0, nil
	}
	for _, arg := range args {
		if !isNamedOrOption(arg) {
			n++
		}
	}
	optional := 0
	for i, value := range c.values {
		if value == nil && c.needs(i) {
			n--
		} else if value == nil && c.args[i].Optional {
			optional++
		}
	}
	// Clip.Run(x, low, high) lacks its output, and must not overwrite high.
	if c.givesAll && 0 < n && n < optional && c.values[c.kernel.outputs[0]] == nil {
		return 0, errorf(ErrArgs, "Run takes all of %s or none before the output, with nil for one left out; or name them",
			c.names(func(i int) bool { return c.args[i].Optional }))
	}
	return n, nil
}
