package arrayfmt

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
)

// cells returns the text of each element, padded so that columns line up.
func cells(t dtype.Type, data []byte) []string {
	switch t.Kind() {
	case dtype.Float:
		f := floatTypes[t]
		return f.column(f.decode(data), noPlus)
	case dtype.Complex:
		return complexCells(floatTypes[t], data)
	}

	var texts []string
	width := 0
	if t == dtype.Bool {
		width = len("False")
	}
	for element := range slices.Chunk(data, t.Size()) {
		text := scalar(t, element)
		texts = append(texts, text)
		width = max(width, len(text))
	}
	for i, text := range texts {
		texts[i] = padLeft(text, width)
	}
	return texts
}

// complexCells lays out the real and the imaginary parts as separate columns.
func complexCells(f floatType, data []byte) []string {
	var reals, imags []float64
	for parts := range slices.Chunk(f.decode(data), 2) {
		reals, imags = append(reals, parts[0]), append(imags, parts[1])
	}
	texts := f.column(reals, noPlus)
	for i, padded := range f.column(imags, withPlus) {
		texts[i] += padRight(strings.TrimRight(padded, " ")+"j", len(padded)+1)
	}
	return texts
}

// scalar returns the text of a 0-d array, which NumPy prints as Python would a number.
func scalar(t dtype.Type, element []byte) string {
	switch t.Kind() {
	case dtype.Boolean:
		if element[0] != 0 {
			return "True"
		}
		return "False"
	case dtype.Unsigned:
		return strconv.FormatUint(bits(element), 10)
	case dtype.Signed:
		spare := 64 - 8*len(element)
		return strconv.FormatInt(int64(bits(element))<<spare>>spare, 10)
	case dtype.Float:
		f := floatTypes[t]
		return f.scalar(f.decode(element)[0], noPlus, ".0")
	default:
		f := floatTypes[t]
		parts := f.decode(element)
		if parts[0] == 0 && !math.Signbit(parts[0]) {
			return f.scalar(parts[1], noPlus, "") + "j"
		}
		return "(" + f.scalar(parts[0], noPlus, "") + f.scalar(parts[1], withPlus, "") + "j)"
	}
}

// bits reads a little-endian number of up to 8 bytes.
func bits(element []byte) uint64 {
	var word [8]byte
	copy(word[:], element)
	return binary.LittleEndian.Uint64(word[:])
}

func padLeft(s string, width int) string  { return strings.Repeat(" ", max(width-len(s), 0)) + s }
func padRight(s string, width int) string { return s + strings.Repeat(" ", max(width-len(s), 0)) }
