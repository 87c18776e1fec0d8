// Package cache stores compiled kernels, in a [Folder] or in a [Bundle]. It sits
// between rendering and launching: given source, it returns code that was compiled
// earlier. Most programs leave it to package elemwise.
//
// What it stores is code that will be run. Checksums catch accidents and not
// tampering, so only trusted users should be able to write to either.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
)

// Key is all that compiled code depends on.
type Key struct {
	Source  string
	Options string // the compiler options that change results
	Target  string // such as "sm_90"
}

// Entry is compiled code.
type Entry struct {
	Key
	Compiler string // such as "NVRTC 12.9"
	Code     []byte

	// These tell a person what the entry was first compiled for. A bundle omits them.
	Name, Variant string
}

var entryFormat = format{kind: "kernel", version: 1}

// header is the start of the key's entry.
func (k Key) header() []byte { return appendFields(entryFormat.start(), k.Source, k.Options, k.Target) }

// id names the key's file.
func (k Key) id() string {
	sum := sha256.Sum256(k.header())
	return hex.EncodeToString(sum[:])
}

func (e Entry) encode() []byte {
	return seal(appendFields(e.header(), e.Compiler, string(e.Code), e.Name, e.Variant))
}

// readEntry checks that r is a whole entry, and that it is the one with this id.
func readEntry(r io.Reader, id string) (Entry, error) {
	fields, err := entryFormat.read(r)
	if err != nil {
		return Entry{}, err
	}
	if len(fields) != codeFields && len(fields) != codeFields+2 {
		return Entry{}, damagef("it has %d fields", len(fields))
	}
	e := entryOf(fields)
	if labels := fields[codeFields:]; len(labels) > 0 {
		e.Name, e.Variant = string(labels[0]), string(labels[1])
	}
	if e.id() != id {
		return Entry{}, damagef("it holds another kernel than its name says")
	}
	return e, nil
}

// codeFields counts the fields that both formats give an entry: its key, compiler and code.
const codeFields = 5

func entryOf(fields [][]byte) Entry {
	key := Key{Source: string(fields[0]), Options: string(fields[1]), Target: string(fields[2])}
	return Entry{Key: key, Compiler: string(fields[3]), Code: fields[4]}
}
