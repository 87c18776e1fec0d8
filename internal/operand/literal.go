package operand

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// literal is an array written out as nested lists.
type literal struct {
	shape   []int
	numbers []number // in C order
}

// parseLiteral reads the list at the start of text.
func parseLiteral(text string) (l literal, rest string, err error) {
	p := listParser{rest: text}
	shape, err := p.item(0)
	return literal{shape, p.numbers}, p.rest, err
}

type listParser struct {
	rest    string
	numbers []number
}

// item reads a number or a list that lies within depth lists, and returns its shape.
func (p *listParser) item(depth int) ([]int, error) {
	if !p.accept("[") {
		return nil, p.number()
	}
	if depth == layout.MaxRank {
		return nil, fmt.Errorf("the lists nest deeper than the limit of %d axes", layout.MaxRank)
	}

	var first []int
	count := 0
	for ; !p.accept("]"); count++ {
		shape, err := p.item(depth + 1)
		if err != nil {
			return nil, err
		}
		if count == 0 {
			first = shape
		} else if !slices.Equal(shape, first) {
			return nil, fmt.Errorf("the lists are ragged: item %d of one is %s, but item 0 is %s",
				count, describe(shape), describe(first))
		}
		if !p.accept(",") && p.rest != "" && p.rest[0] != ']' {
			return nil, fmt.Errorf("a comma is missing before %.20q", p.rest)
		}
	}
	return append([]int{count}, first...), nil
}

func (p *listParser) number() error {
	end := strings.IndexAny(p.rest, ",[]")
	if end < 0 {
		return errors.New("a list has no closing ]")
	}
	n, err := parseNumber(strings.TrimSpace(p.rest[:end]))
	if errors.Is(err, errNotANumber) {
		return fmt.Errorf("%w: a list holds numbers or lists, with commas between", err)
	}
	p.numbers, p.rest = append(p.numbers, n), p.rest[end:]
	return err
}

func (p *listParser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

func describe(shape []int) string {
	if len(shape) == 0 {
		return "a number"
	}
	return "a list of shape " + strings.ReplaceAll(fmt.Sprint(shape), " ", ",")
}

// data gives the numbers type t, or NumPy's default type if t is zero.
func (l literal) data(t dtype.Type) (Data, error) {
	if t == 0 {
		t = l.defaultType()
	}
	data := make([]byte, len(l.numbers)*t.Size())
	for i, n := range l.numbers {
		if !n.put(data[i*t.Size():], t) {
			return Data{}, n.errRange(t)
		}
	}
	return Data{t, l.shape, data}, nil
}

func (l literal) defaultType() dtype.Type {
	if len(l.numbers) == 0 {
		return dtype.Float64
	}
	types := make([]dtype.Type, len(l.numbers))
	for i, n := range l.numbers {
		types[i] = n.defaultType()
	}
	return dtype.Promote(types...)
}
