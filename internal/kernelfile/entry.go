// Package kernelfile reads and writes kernel files: TOML with a [[kernel]] table for
// each kernel, or each call of one. It deals in text, and checks no body or operand.
package kernelfile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gpuelem/gpuelem/codegen"
)

// Entry is one [[kernel]] table.
type Entry struct {
	Name string `toml:"name"`
	// Like names the entry whose Definition this one shares.
	Like string `toml:"like,omitempty"`
	Definition
	Operands map[string]string `toml:"operands,inline,omitempty"`

	Method   string         `toml:"method,omitempty"` // which folds with the kernel, in place of calling it
	Order    string         `toml:"order,omitempty"`
	DType    string         `toml:"dtype,omitempty"`
	Casting  string         `toml:"casting,omitempty"`
	Where    string         `toml:"where,omitempty"` // an operand's text
	At       []string       `toml:"at,omitempty"`    // likewise, for each indexed axis
	Axis     any            `toml:"axis,omitempty"`  // see Axes
	Keepdims bool           `toml:"keepdims,omitempty"`
	Dim      map[string]int `toml:"dim,inline,omitempty"`
	Shape    []int          `toml:"shape,omitempty"`

	Dir string `toml:"-"` // where the operands' relative paths start

	file  string
	lines lines
}

// Definition is the part of an entry that makes the kernel. The rest describes a call.
type Definition struct {
	Ufunc       string `toml:"ufunc,omitempty"` // a function's name, in place of Args and Body
	Args        string `toml:"args,omitempty"`
	Body        string `toml:"body,omitempty,multiline"`
	FastMath    bool   `toml:"fast_math,omitempty"`
	Associative bool   `toml:"associative,omitempty"`
	Lang        string `toml:"lang,omitempty"`
	Preamble    string `toml:"preamble,omitempty,multiline"`
}

const keys = "name, like, ufunc, args, body, fast_math, associative, operands, method, order, dtype, " +
	"casting, where, at, axis, keepdims, dim, shape, lang and preamble"

// Kernel is what [Make] needs of a kernel.
type Kernel[K any] interface {
	Err() error
	FastMath() K
	Associative() K
	Folded(codegen.Method) K
}

// LangCUDA is the Lang of a body in CUDA C. That of the kernel language is "".
const LangCUDA = "cuda"

// CheckLang refuses a language that is unknown, or that does not go with the rest of d.
func (d Definition) CheckLang() error {
	switch {
	case d.Lang != "" && !strings.EqualFold(d.Lang, LangCUDA):
		return fmt.Errorf("lang %.40q is not cuda: leave it out for the kernel language", d.Lang)
	case d.Preamble != "" && d.Ufunc != "":
		return fmt.Errorf("a preamble is for a body, and cannot go with the ufunc %.40q", d.Ufunc)
	case d.Lang != "" && d.Ufunc != "":
		return fmt.Errorf("lang is for a body, and cannot go with the ufunc %.40q", d.Ufunc)
	}
	return nil
}

// Make makes the kernel of a Definition, with one of three constructors.
func Make[K Kernel[K]](
	d Definition,
	fromText, fromCUDA func(args, body, preamble string) (K, error),
	ufunc func(name string) K,
) (k K, err error) {
	switch err = d.CheckLang(); {
	case err != nil:
	case d.Ufunc != "":
		k = ufunc(d.Ufunc)
		err = k.Err()
	case d.Lang != "":
		k, err = fromCUDA(d.Args, d.Body, d.Preamble)
	default:
		k, err = fromText(d.Args, d.Body, d.Preamble)
	}
	if err == nil && d.FastMath {
		k = k.FastMath()
	}
	if err == nil && d.Associative {
		k = k.Associative()
		err = k.Err()
	}
	return k, err
}

// Called returns the kernel that an entry's call is of, given the one that it defines.
func Called[K Kernel[K]](e Entry, k K) (K, error) {
	method, err := e.parseMethod()
	if method != 0 {
		k = k.Folded(method)
	}
	return k, cmp.Or(err, k.Err())
}

func (e Entry) parseMethod() (codegen.Method, error) {
	for method := range codegen.ReduceAt + 1 {
		if strings.EqualFold(e.Method, method.String()) {
			return method, nil
		}
	}
	return 0, fmt.Errorf("method %.40q is not reduce, accumulate or reduceat", e.Method)
}

// Locate puts the file, the line and the entry's name in front of an error about it.
func (e Entry) Locate(err error) error {
	line := e.lines.table
	if in, ok := errors.AsType[*codegen.Error](err); ok {
		line = cmp.Or(e.lines.of(in.Part, in.Line), line)
	}
	return fmt.Errorf("%s: kernel %q: %w", e.place(line), e.Name, err)
}

func (e Entry) place(line int) string {
	if line == 0 {
		return e.file
	}
	return fmt.Sprint(e.file, ":", line)
}

// String returns the entry's table.
func (e Entry) String() string {
	if e.Like != "" {
		e.Definition = Definition{}
	}
	text, _ := toml.Marshal(map[string][]Entry{"kernel": {e}}) // fails only for types that an Entry lacks
	return string(text)
}
