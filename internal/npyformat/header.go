// Package npyformat reads and writes the headers of NumPy's .npy files. It knows
// nothing of devices, so a kernel can be planned from a file without loading it.
package npyformat

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

const (
	magic    = "\x93NUMPY"
	zipMagic = "PK"

	maxHeaderBytes = 1 << 20 // far more than any array of numbers needs
	alignment      = 64      // of the data, in a file that NumPy writes
	growthDigits   = 21      // the room that NumPy leaves for the outermost axis to grow
)

// Header describes the data that follows it.
type Header struct {
	DType     dtype.Type
	BigEndian bool
	Fortran   bool
	Shape     []int
}

// Layout returns where the data's elements are.
func (h Header) Layout() layout.Layout {
	if h.Fortran {
		return layout.F(h.Shape)
	}
	return layout.C(h.Shape)
}

// DataBytes returns the length of the data.
func (h Header) DataBytes() int { return layout.Size(h.Shape) * h.DType.Size() }

// ReadHeader reads up to the first byte of the data, and no further.
func ReadHeader(r io.Reader) (Header, error) {
	start := make([]byte, len(magic)+2)
	n, err := io.ReadFull(r, start)
	switch seen := string(start[:min(n, len(magic))]); {
	case errors.Is(err, io.EOF):
		return Header{}, fmt.Errorf("the file is empty: %w", err)
	case strings.HasPrefix(seen, zipMagic):
		return Header{}, errors.New("this is an .npz archive: unzip it, or save one array with numpy.save")
	case !strings.HasPrefix(magic, seen):
		return Header{}, errors.New("not a .npy file: save the array with numpy.save")
	case err != nil:
		return Header{}, inHeader(err)
	}

	var length [4]byte
	switch major, minor := start[len(magic)], start[len(magic)+1]; {
	case major == 1 && minor == 0:
		_, err = io.ReadFull(r, length[:2])
	case (major == 2 || major == 3) && minor == 0:
		_, err = io.ReadFull(r, length[:])
	default:
		return Header{}, fmt.Errorf("unknown format version %d.%d: the known ones are 1.0, 2.0 and 3.0", major, minor)
	}
	if err != nil {
		return Header{}, inHeader(err)
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > maxHeaderBytes {
		return Header{}, fmt.Errorf("the header claims to be %d bytes long, and the limit is %d", size, maxHeaderBytes)
	}

	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return Header{}, inHeader(err)
	}
	return parseHeader(string(text))
}

func inHeader(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file ends inside its header: %w", io.ErrUnexpectedEOF)
	}
	return err
}

// quoted matches a Python string, which Python 2 may have marked with u.
const quoted = `u?'[^']*'|u?"[^"]*"`

// The header is a Python dict with these three entries, in any order.
var (
	descrEntry   = entry("descr", `\[|`+quoted+`|\(\s*(?:`+quoted+`)\s*,\s*\(\s*\)`) // ('<f4', ()) is '<f4'
	fortranEntry = entry("fortran_order", `True|False`)
	shapeEntry   = entry("shape", `\(\s*(?:\d+L?\s*,\s*)*(?:\d+L?\s*)?\)`) // Python 2 wrote 3L
	inQuotes     = regexp.MustCompile(`['"]([^'"]*)`)
	digits       = regexp.MustCompile(`\d+`)
)

func entry(key, value string) *regexp.Regexp {
	return regexp.MustCompile(`['"]` + key + `['"]\s*:\s*(` + value + `)`)
}

func parseHeader(text string) (Header, error) {
	descr := descrEntry.FindStringSubmatch(text)
	fortran := fortranEntry.FindStringSubmatch(text)
	shape := shapeEntry.FindStringSubmatch(text)
	if descr == nil || fortran == nil || shape == nil {
		return Header{}, fmt.Errorf("damaged header %.100q: it needs a descr, a fortran_order and a shape",
			strings.TrimSpace(text))
	}

	if inner := inQuotes.FindStringSubmatch(descr[1]); inner != nil {
		descr = inner
	}
	t, bigEndian, err := parseDescr(descr[1])
	if err != nil {
		return Header{}, err
	}
	h := Header{DType: t, BigEndian: bigEndian, Fortran: fortran[1] == "True"}
	for _, number := range digits.FindAllString(shape[1], -1) {
		n, err := strconv.Atoi(number)
		if err != nil {
			return Header{}, fmt.Errorf("the header claims an axis of %.30s elements, which is too many", number)
		}
		h.Shape = append(h.Shape, n)
	}
	if err := layout.CheckShape(h.Shape); err != nil {
		return Header{}, fmt.Errorf("the header claims an impossible array: %w", err)
	}
	return h, nil
}

// Encode returns the header as numpy.save writes it, for little-endian data.
func (h Header) Encode() []byte {
	sizes := make([]string, len(h.Shape))
	for i, n := range h.Shape {
		sizes[i] = strconv.Itoa(n)
	}
	tuple := strings.Join(sizes, ", ")
	if len(sizes) == 1 {
		tuple += ","
	}
	fortran, outermost := "False", 0
	if h.Fortran {
		fortran, outermost = "True", len(sizes)-1
	}

	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descrOf(h.DType), fortran, tuple)
	if len(sizes) > 0 {
		text += strings.Repeat(" ", growthDigits-len(sizes[outermost]))
	}
	start := []byte(magic + "\x01\x00")
	unpadded := len(start) + 2 + len(text) + len("\n")
	text += strings.Repeat(" ", alignment-unpadded%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16(start, uint16(len(text))), text...)
}
