package kernelfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gpuelem/gpuelem/cache"
)

// File is a kernel file, or the one inside a bundle.
type File struct {
	Name    string // for errors
	Entries []Entry
	Targets []string // of the bundle

	byName map[string]int

	// The preamble before the first table is that of each body in the kernel language that has none of its own.
	preamble      string
	preambleLines text
}

// Load reads the kernel file or the bundle at path.
func Load(path string) (*File, error) {
	r, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // only read
	return Read(path, r)
}

// Read reads a kernel file or a bundle. Its operands' paths start from name's folder.
func Read(name string, r io.Reader) (*File, error) {
	buffered := bufio.NewReader(r)
	if cache.IsBundle(buffered) {
		bundle, err := cache.ReadBundle(buffered)
		if err != nil {
			return nil, fmt.Errorf("bundle %s: %w", name, err)
		}
		return InBundle(name, bundle)
	}
	text, err := readText(name, buffered)
	if err != nil {
		return nil, err
	}
	f := &File{Name: name}
	if err := f.add(text); err != nil {
		return nil, err
	}
	if len(f.Entries) == 0 {
		return nil, fmt.Errorf("%s has no [[kernel]] table", name)
	}
	return f, nil
}

// InBundle returns the file that a bundle was built from.
func InBundle(name string, bundle *cache.Bundle) (*File, error) {
	f := &File{Name: name, Targets: bundle.Targets}
	return f, f.add(bundle.Definitions)
}

// Entry returns the entry of a given name.
func (f *File) Entry(name string) (Entry, error) {
	if i, ok := f.byName[name]; ok {
		return f.Entries[i], nil
	}
	const most = 30
	var names []string
	for _, e := range f.Entries[:min(len(f.Entries), most)] {
		names = append(names, e.Name)
	}
	if len(f.Entries) > most {
		names = append(names, "...")
	}
	return Entry{}, fmt.Errorf("%s has no kernel named %q (it has %s)", f.Name, name, strings.Join(names, ", "))
}

// add reads tables that follow those already read.
func (f *File) add(text string) error {
	// TOML keeps the line ends of a string, and they must not reach a bundle.
	text = strings.ReplaceAll(text, "\r\n", "\n")
	var file struct {
		Preamble string
		Kernel   []struct {
			Entry
			Operands map[string]any `toml:"operands"`
			Where    any            `toml:"where"`
			At       any            `toml:"at"`
		}
	}
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&file); err != nil {
		return locate(f.Name, err)
	}
	if err := checkSpellings([]byte(text)); err != nil {
		return locate(f.Name, err)
	}

	if f.byName == nil {
		f.byName = map[string]int{}
	}
	first := len(f.Entries)
	top, places := findLines([]byte(text))
	if file.Preamble != "" {
		f.preamble, f.preambleLines = file.Preamble, top.texts["preamble"]
	}
	for i, table := range file.Kernel {
		e := table.Entry
		e.file, e.Dir = f.Name, filepath.Dir(f.Name)
		e.Operands = map[string]string{}
		if len(places) == len(file.Kernel) {
			e.lines = places[i]
		}
		f.sharePreamble(&e)
		for name, v := range table.Operands {
			if _, isTable := v.(map[string]any); isTable {
				return e.Locate(fmt.Errorf("operand %s is a table: write a number, a list, or text in quotes", name))
			}
			e.Operands[name] = operandText(v)
		}
		if table.Where != nil {
			e.Where = operandText(table.Where)
		}
		if table.At != nil {
			e.At = indexTexts(table.At)
		}
		if e.Name == "" {
			return fmt.Errorf("%s: kernel %d has no name", e.place(e.lines.table), len(f.Entries)+1)
		}
		if j, taken := f.byName[e.Name]; taken {
			other := f.Entries[j]
			return e.Locate(fmt.Errorf("the name is taken by the kernel at %s", other.place(other.lines.table)))
		}
		f.byName[e.Name], f.Entries = len(f.Entries), append(f.Entries, e)
	}
	for i := first; i < len(f.Entries); i++ {
		if err := f.define(&f.Entries[i]); err != nil {
			return f.Entries[i].Locate(err)
		}
	}
	return nil
}

func (f *File) sharePreamble(e *Entry) {
	if f.preamble == "" || e.Body == "" || e.Lang != "" || e.Preamble != "" {
		return
	}
	e.Preamble = f.preamble
	if e.lines.texts != nil {
		e.lines.texts["preamble"] = f.preambleLines
	}
}

// define checks that an entry has a body, or gives it that of the one that it is like.
func (f *File) define(e *Entry) error {
	switch {
	case e.Ufunc != "" && e.Args+e.Body != "":
		return errors.New("ufunc brings a function's own args and body: remove either it or them")
	case e.Like == "" && e.Body == "" && e.Ufunc == "":
		return errors.New("it has no body, and names no ufunc")
	case e.Like == "":
		return nil
	case e.Definition != Definition{}:
		return errors.New("like brings the ufunc, args, body, fast_math, associative, " +
			"lang and preamble of another kernel: remove either it or them")
	}
	other, err := f.Entry(e.Like)
	if err != nil {
		return err
	}
	if other.Like != "" {
		return fmt.Errorf("like must name a kernel that has its own body, and %q has none", e.Like)
	}
	e.Definition, e.lines.texts = other.Definition, other.lines.texts
	return nil
}

// wrongKind matches the decoder's message for a value of the wrong kind, which goes on to name Go types.
var wrongKind = regexp.MustCompile(`cannot (?:decode|store) (?:TOML |an? )?(.+?) in(?:to)? `)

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
		if m := wrongKind.FindStringSubmatch(bad.Error()); m != nil {
			err = fmt.Errorf(`a TOML %s does not belong here: `+
				`the form is [[kernel]], then args = "a -> out", operands = { a = "int8[4]" } and so on`, m[1])
		}
		return fmt.Errorf("%s:%d:%d: %w", path, line, column, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// indexTexts reads a list of texts as an index for each axis, and anything else as one index.
func indexTexts(v any) []string {
	list, _ := v.([]any)
	if !slices.ContainsFunc(list, func(item any) bool { _, isText := item.(string); return isText }) {
		list = []any{v}
	}
	texts := make([]string, len(list))
	for axis, item := range list {
		texts[axis] = operandText(item)
	}
	return texts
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
