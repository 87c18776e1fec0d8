package operand

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Random is an array whose elements are left to chance.
type Random struct {
	DType dtype.Type
	Shape []int
	Pattern
}

// Pattern narrows down random data, for the work whose speed depends on it. The zero Pattern does not.
type Pattern struct {
	Below     int // unless it is 0, the elements are whole numbers from 0 to Below-1
	Direction Direction
	Axis      int // along which the elements are in order, if they have a Direction
}

// Direction is that of elements which are in order.
type Direction string

// The directions, as an operand spells them.
const (
	Ascending  Direction = "ascending"
	Descending Direction = "descending"
)

// String returns what follows TYPE[shape] in an operand.
func (p Pattern) String() (text string) {
	if p.Below > 0 {
		text = fmt.Sprintf(".below(%d)", p.Below)
	}
	if p.Direction != "" {
		text += fmt.Sprintf(".%s(%d)", p.Direction, p.Axis)
	}
	return text
}

func (r Random) describe() (dtype.Type, layout.Layout, error) {
	return r.DType, layout.C(r.Shape), layout.CheckShape(r.Shape)
}

var patternMethod = regexp.MustCompile(`^\.(below|ascending|descending)\(([^)]*)\)`)

// parseRandom reads the sizes of random data, and any pattern at the start of the text that follows them.
func parseRandom(t dtype.Type, sizes, text string) (r Random, rest string, err error) {
	r.DType = t
	r.Shape, err = parseInts(sizes)
	for err == nil {
		m := patternMethod.FindStringSubmatch(text)
		if m == nil {
			break
		}
		text = text[len(m[0]):]
		if err = r.narrow(m[1], strings.TrimSpace(m[2])); err != nil {
			err = fmt.Errorf("%.40s: %w", m[0], err)
		}
	}
	return r, text, err
}

func (r *Random) narrow(method, argument string) error {
	n, err := strconv.Atoi(argument)
	switch {
	case r.DType.Kind() == dtype.Complex:
		return errors.New("complex numbers have no order")
	case method == "below" && (err != nil || n < 1):
		return errors.New("the limit must be a whole number from 1 to 2^63-1")
	case method == "below":
		return r.limitTo(n)
	case err != nil || n < -len(r.Shape) || n >= len(r.Shape):
		return fmt.Errorf("it takes an axis of the shape %s", layout.Format(r.Shape))
	case r.Direction != "":
		return errors.New("the data already has an order")
	}
	r.Direction, r.Axis = Direction(method), (n+len(r.Shape))%len(r.Shape)
	return nil
}

func (r *Random) limitTo(limit int) error {
	if r.Below > 0 {
		return errors.New("the data already has a limit")
	}
	largest := number{strconv.Itoa(limit - 1), big.NewInt(int64(limit - 1))}
	if !largest.put(make([]byte, r.DType.Size()), r.DType) {
		return largest.errRange(r.DType)
	}
	r.Below = limit
	return nil
}
