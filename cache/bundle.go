package cache

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
)

// Bundle is compiled kernels in one file, with what it takes to build them again.
// Any number of goroutines may read one, while none adds to it.
type Bundle struct {
	Definitions string   // the text of a kernel file
	Targets     []string // that the kernels were compiled for

	entries map[Key]Entry
}

// Its fields are the definitions, the targets with spaces between them, and then
// each entry's codeFields.
var bundleFormat = format{kind: "bundle", version: 1}

// IsBundle reports whether r is at the start of a bundle. It consumes nothing.
func IsBundle(r *bufio.Reader) bool {
	start, _ := r.Peek(len(bundleFormat.magic()))
	return bytes.Equal(start, bundleFormat.magic())
}

// ReadBundle reads and checks a whole bundle. The error matches [ErrDamaged] for a
// bad one, and [errors.ErrUnsupported] for one in a later release's format.
func ReadBundle(r io.Reader) (*Bundle, error) {
	fields, err := bundleFormat.read(r)
	if err != nil {
		return nil, err
	}
	if len(fields)%codeFields != 2 {
		return nil, damagef("its last entry is incomplete")
	}
	b := &Bundle{Definitions: string(fields[0]), Targets: strings.Fields(string(fields[1]))}
	for group := range slices.Chunk(fields[2:], codeFields) {
		b.Add(entryOf(group))
	}
	return b, nil
}

// Add puts an entry in the place of any that has its key.
func (b *Bundle) Add(e Entry) {
	if b.entries == nil {
		b.entries = map[Key]Entry{}
	}
	e.Name, e.Variant = "", ""
	b.entries[e.Key] = e
}

// Get returns the entry for key, whose Code the caller must not change.
func (b *Bundle) Get(key Key) (Entry, bool) {
	e, ok := b.entries[key]
	return e, ok
}

// Bytes returns the bundle's file, which does not depend on the order of the Adds.
func (b *Bundle) Bytes() []byte {
	data := appendFields(bundleFormat.start(), b.Definitions, strings.Join(b.Targets, " "))
	for _, e := range slices.SortedFunc(maps.Values(b.entries), func(x, y Entry) int {
		return cmp.Or(cmp.Compare(x.Target, y.Target), cmp.Compare(x.Source, y.Source), cmp.Compare(x.Options, y.Options))
	}) {
		data = appendFields(data, e.Source, e.Options, e.Target, e.Compiler, string(e.Code))
	}
	return seal(data)
}
