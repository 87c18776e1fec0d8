package elemwise

import "github.com/gpuelem/gpuelem/codegen"

// Ufunc returns the kernel that applies one of the language's functions or reductions, by its name or an
// alias. Package ufunc has them all, but for the quantiles' other methods. There are also "topk", "bottomk" and
// "take", which are behind [Array.TopK] and its kin. It does no work until it is used, which is when an unknown
// name is an error. An optional input may be left out, or be nil.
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
	k.setParsed(codegen.ParseFunction(k.ufunc))
}
