package difftest_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// call is the sizes and the data that a program is run on.
type call struct {
	seed    int
	m, n, k int
	cores   int
	generic bool
}

// distinctCores is how many cores of a call differ. Later ones repeat them, which spares the interpreter.
const distinctCores = 3

// callsOf returns a seed's calls. The first seldom has its sizes compiled in, which would leave NVRTC no loop.
func callsOf(seed int) []call {
	r := rand.New(rand.NewPCG(uint64(seed), 1))
	lengths := []int{15 + r.IntN(6), 0, 1, 2 + r.IntN(7), 9 + r.IntN(60), 100 + r.IntN(300)}
	if familyOf(seed) == rows || r.IntN(4) == 0 {
		lengths = append(lengths, 1000+r.IntN(2000))
	}
	var calls []call
	for _, n := range lengths {
		c := call{seed: seed, n: n, k: r.IntN(7), generic: r.IntN(10) == 0}
		c.m = []int{0, 1, 2, 3, 3, 5, 9, 9, 12, 12}[r.IntN(10)]
		c.cores = []int{1, distinctCores, distinctCores, 70, 300, 9000}[r.IntN(6)]
		switch {
		case calls == nil && familyOf(seed) >= vectors:
			c.m, c.cores = 9+r.IntN(3), 1 // several short cores would be staged
		case familyOf(seed) == matrices && r.IntN(3) == 0:
			c.m, c.n = c.n, c.m
		}
		c.cores = min(c.cores, max(distinctCores, 200_000/(c.m*c.n+1)))
		calls = append(calls, c)
	}
	others := calls[1:]
	r.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	return calls
}

func (c call) sizes() map[string]int { return map[string]int{"m": c.m, "n": c.n, "k": c.k} }

func (c call) coreShape(arg argument) (shape []int) {
	for _, dim := range arg.dims {
		fixed, _ := strconv.Atoi(dim)
		shape = append(shape, cmp.Or(fixed, c.sizes()[dim]))
	}
	return shape
}

// data returns an argument's value in a core. It depends on nothing that shrinking a program changes.
func (c call) data(arg argument, core int) value {
	switch {
	case arg.typ == weak:
		return integer(c.sizes()[arg.name])
	case !arg.in:
		return zeros(arg.typ, c.coreShape(arg)...)
	}
	r := rand.New(rand.NewPCG(uint64(c.seed), uint64(crc32.ChecksumIEEE([]byte(arg.name)))+uint64(core)))
	least := -only(!arg.typ.unsigned && arg.name != "t", 3) // t counts turns
	v := tabulate(arg.typ, c.coreShape(arg), func(int) *big.Int { return big.NewInt(int64(least + r.IntN(10))) })
	v.isInput = !arg.out
	return v
}

// names returns the values that a body starts with in a core.
func (c call) names(p program, core int) map[string]value {
	names := map[string]value{"m": integer(c.m), "n": integer(c.n)}
	for _, arg := range p.args {
		names[arg.name] = c.data(arg, core)
	}
	return names
}

// distinctData returns an argument's elements in each of the cores that differ.
func (c call) distinctData(arg argument) (cores [][]*big.Int) {
	for core := range min(c.cores, distinctCores) {
		cores = append(cores, c.data(arg, core).cells)
	}
	return cores
}

// expectation is the interpreter's answer for a call.
type expectation struct {
	outputs map[string][][]*big.Int // the elements in each of the cores that differ
	fault   string
	isHuge  bool
}

func expect(p program, c call) (expectation, error) {
	want := expectation{outputs: map[string][][]*big.Int{}}
	for core := range min(c.cores, distinctCores) {
		got, err := interpret(p, c.names(p, core))
		if err != nil {
			return want, err
		}
		want.fault, want.isHuge = cmp.Or(want.fault, got.fault), want.isHuge || got.isHuge
		for i, out := range p.outputs() {
			want.outputs[out.name] = append(want.outputs[out.name], got.outputs[i].cells)
		}
	}
	return want, nil
}

// commandLine returns the shell's words for a call. It gives only the cores that differ.
func commandLine(p program, c call) string {
	words := []string{fmt.Sprintf("gpuelem run --args '%s' '%s'", p.signature(), p.text())}
	for _, arg := range p.inputs() {
		cores := c.distinctData(arg)
		shape := append([]int{len(cores)}, c.coreShape(arg)...)
		switch {
		case arg.typ == weak:
			words = append(words, fmt.Sprintf("%s=%d", arg.name, cores[0][0]))
		case size(shape) == 0:
			words = append(words, fmt.Sprintf("'%s=%s[%s]'", arg.name, arg.typ.name, joined(shape, strconv.Itoa)))
		default:
			words = append(words, fmt.Sprintf("'%s=%s'", arg.name, nested(slices.Concat(cores...), shape)))
		}
	}
	if c.cores > distinctCores {
		words = append(words, fmt.Sprintf("\n# the call repeated these cores, to make %d", c.cores))
	}
	if c.generic {
		words = append(words, "\n# the call had the option Generic")
	}
	return strings.Join(words, " ")
}

// nested writes elements as a list of lists.
func nested(cells []*big.Int, shape []int) string {
	if len(shape) == 0 {
		return cells[0].String()
	}
	items, each := make([]string, shape[0]), size(shape[1:])
	for i := range items {
		items[i] = nested(cells[i*each:], shape[1:])
	}
	return "[" + strings.Join(items, ",") + "]"
}
