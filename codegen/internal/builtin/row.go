package builtin

import (
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the shorthand that the table is written in.

func group(name string, rows ...*Function) []*Function {
	for _, f := range rows {
		f.Group = name
	}
	return rows
}

// fn makes a row from its names, NumPy's first. Its inputs are x, or else a, b and so
// on, as many as the first spelling has.
func fn(names, doc string, loops ...Loop) *Function {
	all := strings.Fields(names)
	f := &Function{Name: all[0], Aliases: all[1:], Doc: doc, Loops: loops, Results: []string{"out"}}
	f.Params = []Param{{Name: "x"}}
	for i := 1; loops[0].Reads(i); i++ {
		f.Params[0].Name = "a"
		f.Params = append(f.Params, Param{Name: string(rune('a' + i))})
	}
	return f
}

func op(symbol, names, doc string, loops ...Loop) *Function {
	f := fn(names, doc, loops...)
	f.Operator = symbol
	return f
}

// pair makes the row of a function that has two results.
func pair(name, results, doc string, first, second *Function) *Function {
	parts := []*Function{first, second}
	return &Function{Name: name, Doc: doc, Params: first.Params, Results: strings.Fields(results), Parts: parts}
}

func comparison(symbol, name, onComplex string) *Function {
	return op(symbol, name, "whether `a "+symbol+" b`", on(reals, "$0 "+symbol+" $1"), on(complexes, onComplex)).
		gives(dtype.Bool).rule(Comparison)
}

// logical makes a row whose operands count only for their truth.
func logical(symbol, name, doc, spelling string) *Function {
	f := op(symbol, name, doc, on(reals|complexes, spelling)).gives(dtype.Bool)
	for i := range f.Params {
		f.Params[i].Role = Truth
	}
	return f
}

// math makes the row of a one-input function that CUDA's math library has for floats.
func math(names, inC, doc string, others ...Loop) *Function {
	return fn(names, doc, append(others, on(floats, inC+"$f($0)"))...)
}

// special is math for one of SciPy's functions, which give no float16 for an integer.
func special(names, inC, doc string) *Function {
	return math(names, inC, doc).integersAs(dtype.Float32)
}

func on(types Set, spelling string) Loop { return Loop{Types: types, Spelling: spelling} }

// inDouble makes the complex loops of a helper that is written for complex128 alone,
// since in float its roundings would add up to more than 4 ulp.
func inDouble(helper string) []Loop {
	return []Loop{on(c64, "complex_as<float>("+helper+"(complex_as<double>($0)))"), on(c128, helper+"($0)")}
}

func (l Loop) fast(spelling string) Loop {
	l.Fast = spelling
	return l
}

func (l Loop) gives(t dtype.Type) Loop {
	l.Gives = t
	return l
}

// part adds the complex loops of a function whose result is real.
func (f *Function) part(spelling string) *Function {
	f.Loops = append(f.Loops, on(c64, spelling).gives(dtype.Float32), on(c128, spelling).gives(dtype.Float64))
	return f
}

func (f *Function) gives(t dtype.Type) *Function {
	for i := range f.Loops {
		f.Loops[i].Gives = t
	}
	return f
}

// cheap marks the loops that take any of some types.
func (f *Function) cheap(types Set) *Function {
	for i, loop := range f.Loops {
		f.Loops[i].Cheap = loop.Types&types != 0
	}
	return f
}

func (f *Function) takes(params ...Param) *Function {
	f.Params = params
	return f
}

func input(name string, role Role) Param { return Param{Name: name, Role: role} }

func option(name string, role Role, otherwise string) Param {
	return Param{Name: name, Role: role, Default: otherwise}
}

func keyword(name, otherwise string) Param {
	return Param{Name: name, Role: Setting, Default: otherwise, Keyword: true}
}

func (f *Function) rule(r Rule) *Function {
	f.Rule = r
	return f
}

func (f *Function) notBool(hint string) *Function {
	f.NotBool = hint
	return f
}

func (f *Function) integersAs(t dtype.Type) *Function {
	f.IntegersAs = t
	return f
}
