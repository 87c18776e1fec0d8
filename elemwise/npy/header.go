package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

const (
	magic    = "\x93NUMPY"
	zipMagic = "PK"

	maxHeaderBytes = 1 << 20 // far more than any array of numbers needs
	alignment      = 64      // of the data, in a file that NumPy writes
	growthDigits   = 21      // the room that NumPy leaves for the outermost axis to grow
)

// header describes the data that follows it.
type header struct {
	dtype     dtype.Type
	bigEndian bool
	fortran   bool
	shape     []int
}

// layout returns an array with the header's type, shape and strides, and no memory.
// Its error says whether such an array can exist.
func (h header) layout() *elemwise.Array {
	if !h.fortran {
		return elemwise.Placeholder(h.dtype, h.shape...)
	}
	reversed := slices.Clone(h.shape)
	slices.Reverse(reversed)
	return elemwise.Placeholder(h.dtype, reversed...).T()
}

func (h header) dataBytes() int { return h.layout().Size() * h.dtype.Size() }

// readHeader reads up to the first byte of the data, and no further.
func readHeader(r io.Reader) (header, error) {
	start := make([]byte, len(magic)+2)
	n, err := io.ReadFull(r, start)
	switch seen := string(start[:min(n, len(magic))]); {
	case errors.Is(err, io.EOF):
		return header{}, fmt.Errorf("the file is empty: %w", err)
	case strings.HasPrefix(seen, zipMagic):
		return header{}, errors.New("this is an .npz archive: unzip it, or save one array with numpy.save")
	case !strings.HasPrefix(magic, seen):
		return header{}, errors.New("not a .npy file: save the array with numpy.save")
	case err != nil:
		return header{}, inHeader(err)
	}

	var length [4]byte
	switch major, minor := start[len(magic)], start[len(magic)+1]; {
	case major == 1 && minor == 0:
		_, err = io.ReadFull(r, length[:2])
	case (major == 2 || major == 3) && minor == 0:
		_, err = io.ReadFull(r, length[:])
	default:
		return header{}, fmt.Errorf("unknown format version %d.%d: the known ones are 1.0, 2.0 and 3.0", major, minor)
	}
	if err != nil {
		return header{}, inHeader(err)
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > maxHeaderBytes {
		return header{}, fmt.Errorf("the header claims to be %d bytes long, and the limit is %d", size, maxHeaderBytes)
	}

	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return header{}, inHeader(err)
	}
	return parseHeader(string(text))
}

func inHeader(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file ends inside its header: %w", io.ErrUnexpectedEOF)
	}
	return err
}

// The header is a Python dict with these three entries, in any order.
var (
	descrEntry   = entry("descr", `\[|'[^']*'|"[^"]*"`)
	fortranEntry = entry("fortran_order", `True|False`)
	shapeEntry   = entry("shape", `\(\s*(?:\d+L?\s*,\s*)*(?:\d+L?\s*)?\)`) // Python 2 wrote 3L
	digits       = regexp.MustCompile(`\d+`)
)

func entry(key, value string) *regexp.Regexp {
	return regexp.MustCompile(`['"]` + key + `['"]\s*:\s*(` + value + `)`)
}

func parseHeader(text string) (header, error) {
	descr := descrEntry.FindStringSubmatch(text)
	fortran := fortranEntry.FindStringSubmatch(text)
	shape := shapeEntry.FindStringSubmatch(text)
	if descr == nil || fortran == nil || shape == nil {
		return header{}, fmt.Errorf("damaged header %.100q: it needs a descr, a fortran_order and a shape", strings.TrimSpace(text))
	}

	t, bigEndian, err := parseDescr(strings.Trim(descr[1], `'"`))
	if err != nil {
		return header{}, err
	}
	h := header{dtype: t, bigEndian: bigEndian, fortran: fortran[1] == "True"}
	for _, number := range digits.FindAllString(shape[1], -1) {
		n, err := strconv.Atoi(number)
		if err != nil {
			return header{}, fmt.Errorf("the header claims an axis of %.30s elements, which is too many", number)
		}
		h.shape = append(h.shape, n)
	}
	if err := h.layout().Err(); err != nil {
		return header{}, fmt.Errorf("the header claims an impossible array: %w", err)
	}
	return h, nil
}

// encode returns the header as numpy.save writes it, for little-endian data.
func (h header) encode() []byte {
	sizes := make([]string, len(h.shape))
	for i, n := range h.shape {
		sizes[i] = strconv.Itoa(n)
	}
	tuple := strings.Join(sizes, ", ")
	if len(sizes) == 1 {
		tuple += ","
	}
	fortran, outermost := "False", 0
	if h.fortran {
		fortran, outermost = "True", len(sizes)-1
	}

	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descrOf(h.dtype), fortran, tuple)
	if len(sizes) > 0 {
		text += strings.Repeat(" ", growthDigits-len(sizes[outermost]))
	}
	start := []byte(magic + "\x01\x00")
	unpadded := len(start) + 2 + len(text) + len("\n")
	text += strings.Repeat(" ", alignment-unpadded%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16(start, uint16(len(text))), text...)
}
