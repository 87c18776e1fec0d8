package pointwise

// Access is how a thread reaches one vector of an operand. A row is a run along the loop's
// fastest axis. In a tiled variant, the outputs' runs take the place of rows.
type Access uint8

// The kinds of access. From Rows on, they need the operand's strides.
const (
	Scalar         Access = iota // a launch parameter
	Flat                         // contiguous and aligned
	Shifted                      // contiguous, but misaligned
	Rows                         // each row is contiguous and aligned
	Repeat                       // one value for each row
	Strided                      // any stride along the row
	RepeatTwoRows                // Repeat, where a vector can cross into the next row
	StridedTwoRows               // Strided, likewise
	EachElem                     // rows are shorter than a vector
	Interleaved                  // in one run with other views of its array
)

func (a Access) String() string {
	return [...]string{
		"Scalar", "Flat", "Shifted", "Rows", "Repeat", "Strided", "RepeatTwoRows", "StridedTwoRows", "EachElem",
		"Interleaved",
	}[a]
}

// IsView reports whether the access needs the operand's strides.
func (a Access) IsView() bool { return a >= Rows }

// gathers reports whether the access takes a load for each element.
func (a Access) gathers() bool { return a == Strided || a == StridedTwoRows || a == EachElem }
