package kind

import "github.com/gpuelem/gpuelem/codegen/internal/emit"

// Data is what every skeleton sees. A kind embeds it in its own.
type Data struct {
	Entry   string // the name of the __global__ function
	Params  *Params
	Table   *Table // if the variant reads one, which its kind then sets
	Threads int    // in a block
	Faults  bool
	Lead    int
	Args    []ArgData
}

// ArgData is an argument, as one variant reaches it.
type ArgData struct {
	TypedArg
	Number int
	Access string // the name that its kind has for that
}

// NewData describes a function whose blocks have some threads. Any access gives the name of an argument's.
func (c *Checked) NewData(params *Params, threads int, access func(arg int) string) Data {
	d := Data{Entry: emit.Entry, Params: params, Threads: threads, Faults: c.CanFault(), Lead: c.Lead}
	for i, arg := range c.Args {
		a := ArgData{TypedArg: arg, Number: i, Access: "Scalar"}
		if access != nil && !arg.IsCoordinate {
			a.Access = access(i)
		}
		d.Args = append(d.Args, a)
	}
	return d
}

// Is reports whether the argument's access has the given name.
func (a ArgData) Is(access string) bool { return a.Access == access }

// IsPair reports whether it is a scalar that comes as two parameters.
func (a ArgData) IsPair() bool { return a.Is("Scalar") && a.Size > 8 }

// UpdatesNumbers reports whether an argument with no core dimension is updated in place.
func (d Data) UpdatesNumbers() bool {
	for _, a := range d.Args {
		if a.In && a.Out && !a.Array {
			return true
		}
	}
	return false
}

// Divisors spells those that [Params.Divisor] added for a loop of some axes. The slowest needs none.
func Divisors(first, rank int) string {
	return emit.Numbered("{size%d, magic%[1]d, shift%[1]d}", first, rank-1)
}
