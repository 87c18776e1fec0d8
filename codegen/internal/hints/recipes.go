package hints

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
)

//go:embed recipes.txt
var table string

// The words of the table.
const (
	axes        = "AXES"
	unsupported = "unsupported"
)

// recipe is a row of the table, for one of its names.
type recipe struct {
	head      string // such as "norm(x)"
	isCall    bool
	params    []string // a keyword's is "name=name"
	takesAxes bool
	condition string
	text      string
}

// recipes has the rows for each name.
var recipes = sync.OnceValue(func() map[string][]recipe {
	byName := map[string][]recipe{}
	for line := range strings.Lines(table) {
		left, text, isRow := strings.Cut(strings.TrimSpace(line), " = ")
		if !isRow || line[0] == '#' {
			continue
		}
		heads, condition, _ := strings.Cut(left, " for ")
		names, _, _ := strings.Cut(heads, "(")
		for name := range strings.SplitSeq(names, "|") {
			byName[name] = append(byName[name], parseRecipe(name+heads[len(names):], condition, text))
		}
	}
	return byName
})

func parseRecipe(head, condition, text string) recipe {
	r := recipe{head: withoutAxes(head), takesAxes: strings.Contains(head, axes), condition: condition, text: text}
	var list string
	_, list, r.isCall = strings.Cut(r.head, "(")
	r.params = strings.FieldsFunc(list, func(c rune) bool { return strings.ContainsRune(", )", c) })
	if strings.HasPrefix(head, "x.") {
		r.params = slices.Insert(r.params, 0, "x")
	}
	return r
}

func withoutAxes(text string) string { return strings.ReplaceAll(text, ", "+axes, "") }

// renames returns the function that r merely calls, or "".
func (r recipe) renames() string {
	name, rest, _ := strings.Cut(withoutAxes(r.text), "(")
	isKnown := builtin.Named(name) != nil || builtin.ReductionNamed(name) != nil
	if r.condition != "" || rest != strings.Join(r.params, ", ")+")" || !isKnown {
		return ""
	}
	return name
}

// definition says what the first form of a name is, in its own terms.
func definition(rows []recipe) string {
	var texts []string
	for _, r := range rows {
		if r.head == rows[0].head {
			texts = append(texts, strings.TrimSuffix(withoutAxes(r.text)+" for "+r.condition, " for "))
		}
	}
	return rows[0].head + " is " + strings.Join(texts, ", and ")
}

// word takes in a dot before a name and an equals sign after it, since such a name is no parameter.
var word = regexp.MustCompile(`, ` + axes + `|\.?\b[A-Za-z]\w*=?`)

// fill returns the recipe with a use's operands in it. It reports false if those do not fit.
func (r recipe) fill(u use) (string, bool) {
	values := map[string]string{}
	var given []string
	for i, o := range u.operands {
		switch {
		case o.name == "" && i < len(r.params) && !strings.Contains(r.params[i], "="):
			values[r.params[i]] = o.text
		case slices.Contains(r.params, o.name) || slices.Contains(r.params, o.name+"="+o.name):
			values[o.name] = o.text
		case r.takesAxes && (o.name == "axis" || o.name == "keepdims"):
			given = append(given, ", "+o.name+"="+o.text)
		default:
			return "", false
		}
	}
	if len(values) != len(r.params) || r.isCall != u.isCall {
		return "", false
	}
	var filled strings.Builder
	done := 0
	for _, at := range word.FindAllStringIndex(r.text, -1) {
		switch name := r.text[at[0]:at[1]]; {
		case name == ", "+axes:
			filled.WriteString(r.text[done:at[0]] + strings.Join(given, ""))
		case values[name] != "":
			filled.WriteString(r.text[done:at[0]] + bracketed(values[name], standsAlone(r.text, at[0], at[1])))
		default:
			continue
		}
		done = at[1]
	}
	return bracketed(filled.String()+r.text[done:], u.standsAlone), true
}
