package workload

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// entry is one [[kernel]] table. Its keys are the fields' names in lower case.
type entry struct {
	Name, Args, Body string
	Operands         map[string]any
	Order            string

	Axis     []int
	Keepdims bool
	Dim      map[string]int
	Lang     string
	Preamble string
}

const keys = "name, args, body, operands, order, axis, keepdims, dim, lang and preamble"

// Load reads the named workloads from a TOML file, or all of them if none is named.
func Load(path string, names ...string) ([]Workload, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	var file struct{ Kernel []entry }
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&file); err != nil {
		return nil, locate(path, err)
	}
	if len(file.Kernel) == 0 {
		return nil, fmt.Errorf("%s has no [[kernel]] table", path)
	}

	var known []string
	byName := map[string]Workload{}
	for i, e := range file.Kernel {
		w, err := e.workload(filepath.Dir(path))
		if _, taken := byName[w.Name]; taken {
			err = fmt.Errorf("the name %s is taken by kernel %d", w.Name, slices.Index(known, w.Name)+1)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: kernel %d: %w", path, i+1, err)
		}
		known, byName[w.Name] = append(known, w.Name), w
	}

	if len(names) == 0 {
		names = known
	}
	chosen := make([]Workload, len(names))
	for i, name := range names {
		var ok bool
		if chosen[i], ok = byName[name]; !ok {
			return nil, fmt.Errorf("%s has no kernel named %q (it has %s)", path, name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// locate puts the line and column in front of a decoder's error.
func locate(path string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, column := first.Position()
		return fmt.Errorf("%s:%d:%d: unknown key %s (a [[kernel]] table has %s)",
			path, line, column, strings.Join(first.Key(), "."), keys)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		return fmt.Errorf("%s:%d:%d: %w", path, line, column, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func (e entry) workload(dir string) (Workload, error) {
	if e.Name == "" || e.Body == "" {
		return Workload{}, errors.New("it needs a name and a body")
	}
	order, err := ParseOrder(cmp.Or(e.Order, "K"))
	w := Workload{Name: e.Name, Args: e.Args, Body: e.Body, Operands: map[string]string{}, Order: order, Dir: dir}
	for name, v := range e.Operands {
		w.Operands[name] = operandText(v)
	}
	for key, used := range map[string]bool{
		"axis": e.Axis != nil, "keepdims": e.Keepdims, "dim": e.Dim != nil, "lang": e.Lang != "", "preamble": e.Preamble != "",
	} {
		if used {
			w.unsupported = append(w.unsupported, key)
		}
	}
	slices.Sort(w.unsupported)
	return w, err
}

// operandText lets numbers and lists be written without quotes.
func operandText(v any) string {
	switch v := v.(type) {
	case float64:
		return strconv.FormatFloat(v, 'e', -1, 64) // never the text of an integer
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = operandText(item)
		}
		return "[" + strings.Join(items, ",") + "]"
	default:
		return fmt.Sprint(v)
	}
}
