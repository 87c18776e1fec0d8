package emit

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/cudac"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// names gives each variable a C name, as close to the user's as is safe.
type names struct {
	stems, locals map[*ir.Var]string
	taken         map[string]bool
	repeats       map[string]int
}

func newNames(args []ir.Arg) *names {
	n := &names{
		stems:   map[*ir.Var]string{},
		locals:  map[*ir.Var]string{},
		taken:   map[string]bool{},
		repeats: map[string]int{},
	}
	for _, arg := range args {
		if base := asciiName(arg.Var); startsHelper()[base] {
			n.taken[base] = true // or a skeleton's suffix could make it that helper's name
		}
		n.stem(arg.Var) // before any local can take the name
	}
	return n
}

func asciiName(v *ir.Var) string {
	base := asciiWords(v.Name)
	if base == "" || base[0] <= '9' {
		return "v" + base
	}
	return base
}

// asciiWords joins a name's runs of ASCII letters and digits with underscores.
func asciiWords(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !isAlphanumeric(r) }), "_")
}

// startsHelper has each helper's name without its last word.
var startsHelper = sync.OnceValue(func() map[string]bool {
	starts := map[string]bool{}
	for _, h := range Helpers() {
		if end := strings.LastIndex(h.Name, "_"); end > 0 {
			starts[h.Name[:end]] = true
		}
	}
	return starts
})

// stem returns an ASCII name that no other variable has, and that a suffix makes safe.
func (n *names) stem(v *ir.Var) string {
	if stem, ok := n.stems[v]; ok {
		return stem
	}
	base := asciiName(v)
	stem := base
	for n.taken[stem] {
		n.repeats[base]++
		stem = base + strconv.Itoa(n.repeats[base]+1)
	}
	n.stems[v], n.taken[stem] = stem, true
	return stem
}

// plainName matches names that no compiler or header defines as a macro, but for a few in reserved.
var plainName = regexp.MustCompile(`^([a-z][a-z0-9]*|[A-Z])$`)

// local returns a variable's name inside the body.
func (n *names) local(v *ir.Var) string {
	name, ok := n.locals[v]
	if !ok {
		name = n.stem(v)
		if !plainName.MatchString(name) || reserved()[name] {
			name += "_"
		}
		n.locals[v] = name
	}
	return name
}

const keywords = cudac.Keywords + " concept consteval constinit requires restrict typeof"

const macros = `linux unix i386 errno stdin stdout stderr I`

// reserved holds the words that a variable of the body must not hide or become.
var reserved = sync.OnceValue(func() map[string]bool {
	code := []string{keywords, macros, "status core item terms group subgroup rows chunk iter own_iteration"}
	for _, h := range Helpers() {
		code = append(code, h.Name)
	}
	for _, f := range builtin.All() {
		for _, loop := range f.Loops {
			code = append(code, loop.Spelling, strings.ReplaceAll(loop.Spelling, "$f", "f"))
		}
	}
	words := map[string]bool{}
	for word := range identifiers(strings.Join(code, "\n")) {
		words[word] = true
	}
	for _, placeholder := range []string{"f", "S", "T"} {
		delete(words, placeholder)
	}
	return words
})
