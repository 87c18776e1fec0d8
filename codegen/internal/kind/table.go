package kind

import (
	"fmt"
	"slices"
	"strings"
)

// Table declares what a kernel reads from device memory, in place of parameters. It is a struct, then any records
// that follow it, and then the OffsetCalcAxis records of all their OffsetCalc fields. As with [Params], each
// field has a function that reads its value from the planner, so the source and the words cannot disagree.
// A planner builds its table once.
type Table struct {
	Record

	follower  *Record
	followers func() int
	index     int // of the follower that is being written

	writer tableWriter
}

// NewTable returns one whose struct has a name. If it gets no fields, the table starts with what follows it.
func NewTable(cType string) *Table { return &Table{Record: Record{cType: cType}} }

// Follow has the struct followed by a number of records that can vary from call to call. A table
// has at most one such list. The fields' functions call index to learn which record they are for.
func (t *Table) Follow(cType string, count func() int, declare func(r *Record, index func() int)) {
	t.follower = &Record{cType: cType}
	t.followers = count
	declare(t.follower, func() int { return t.index })
	t.isAligned = t.isAligned || t.follower.isAligned
}

// Append appends the words that the table has at present. Once they have room, it allocates nothing.
func (t *Table) Append(words []uint64) []uint64 {
	w := &t.writer
	w.words, w.pointers = words, w.pointers[:0]
	w.offsets.axes = w.offsets.axes[:0]
	t.write(w)
	if t.follower != nil {
		for t.index = range t.followers() {
			t.follower.write(w)
		}
	}
	return append(w.words, w.offsets.axes...)
}

// String defines the table's structs in C, each with a check of its size.
func (t *Table) String() string {
	var structs []string
	for _, r := range []*Record{&t.Record, t.follower} {
		if r != nil && len(r.fields) > 0 {
			structs = r.appendStructs(structs)
		}
	}
	return strings.Join(structs, "\n\n")
}

type tableWriter struct {
	words    []uint64
	pointers []Pointer
	offsets  OffsetCalc
}

func (w *tableWriter) add(words ...uint64) { w.words = append(w.words, words...) }

// Record lists the fields of a C struct. Each is a whole number of 8-byte words, so index_t must be 64 bits wide.
type Record struct {
	cType     string
	fields    []field
	words     int  // up to the end of the last field
	isAligned bool // on 16 bytes, and not just on 8
}

type field struct {
	declaration, comment string
	words                int
	isAligned            bool
	record               *Record // its type, or that of its elements, if that is one
	write                func(w *tableWriter)

	offset int // in words
}

func (r *Record) add(f field) {
	f.offset = r.words
	if f.isAligned {
		f.offset += f.offset % 2
		r.isAligned = true
	}
	r.words = f.offset + f.words
	r.fields = append(r.fields, f)
}

// size is C's sizeof, in words.
func (r *Record) size() int {
	if r.isAligned {
		return r.words + r.words%2
	}
	return r.words
}

// Comment describes the last field in the source.
func (r *Record) Comment(text string) { r.fields[len(r.fields)-1].comment = text }

// Int adds an integer, which is declared as in "u64 count" or "i64 stride".
func (r *Record) Int(declaration string, value func() int) {
	r.add(field{declaration: declaration, words: 1, write: func(w *tableWriter) { w.add(uint64(value())) }})
}

// Bool adds a u64 that is 0 or 1.
func (r *Record) Bool(name string, value func() bool) {
	r.Int("u64 "+name, func() int {
		if value() {
			return 1
		}
		return 0
	})
}

// Ints adds an array of integers. Its declaration is that of an element.
func (r *Record) Ints(declaration string, length int, value func(i int) int) {
	r.add(field{declaration: fmt.Sprintf("%s[%d]", declaration, length), words: length, write: func(w *tableWriter) {
		for i := range length {
			w.add(uint64(value(i)))
		}
	}})
}

// FastDivmod adds what divides by a size.
func (r *Record) FastDivmod(name string, size func() int) {
	r.add(field{declaration: "FastDivmod " + name, words: fastDivmodWords, write: func(w *tableWriter) {
		w.words = appendFastDivmod(w.words, size())
	}})
}

// Operand adds an array's address, or else a scalar's [Operand.Bits] and an address of 0.
func (r *Record) Operand(name string, value func() (scalar [2]uint64, address uint64)) {
	r.add(field{declaration: "Operand " + name, words: 4, isAligned: true, write: func(w *tableWriter) {
		scalar, address := value()
		w.add(scalar[0], scalar[1], address, 0)
	}})
}

// PointsInto says that one word of the last field is an address in some memory, whenever isAddress holds.
func (r *Record) PointsInto(memory Memory, word int, isAddress func() bool) {
	last := &r.fields[len(r.fields)-1]
	write := last.write
	last.write = func(w *tableWriter) {
		if isAddress() {
			w.pointers = append(w.pointers, Pointer{Param: len(w.words) + word, Into: memory})
		}
		write(w)
	}
}

// OffsetCalc adds what turns an index into an offset along some axes, which addAxes gives it.
func (r *Record) OffsetCalc(name string, addAxes func(o *OffsetCalc)) {
	r.add(field{declaration: "OffsetCalc " + name, words: 2, write: func(w *tableWriter) {
		w.offsets.start()
		addAxes(&w.offsets)
		w.add(w.offsets.finish())
	}})
}

// Nested adds a struct. Those that have one cType must declare the same fields.
func (r *Record) Nested(cType, name string, declare func(nested *Record)) {
	nested := &Record{cType: cType}
	declare(nested)
	r.addRecords(cType+" "+name, nested)
}

// Array adds one or more structs, and calls declare for each. They must all declare the same fields.
func (r *Record) Array(cType, name string, length int, declare func(element *Record, i int)) {
	elements := make([]*Record, length)
	for i := range elements {
		elements[i] = &Record{cType: cType}
		declare(elements[i], i)
	}
	r.addRecords(fmt.Sprintf("%s %s[%d]", cType, name, length), elements...)
}

func (r *Record) addRecords(declaration string, records ...*Record) {
	first := records[0]
	r.add(field{
		declaration: declaration,
		words:       len(records) * first.size(),
		isAligned:   first.isAligned,
		record:      first,
		write: func(w *tableWriter) {
			for _, record := range records {
				record.write(w)
			}
		},
	})
}

func (r *Record) write(w *tableWriter) {
	start := len(w.words)
	padTo := func(offset int) {
		if len(w.words) < start+offset {
			w.add(0)
		}
	}
	for i := range r.fields {
		padTo(r.fields[i].offset)
		r.fields[i].write(w)
	}
	padTo(r.size())
}

// appendStructs appends the definitions of the structs that r holds, and then its own, unless the list has them.
func (r *Record) appendStructs(structs []string) []string {
	var text strings.Builder
	alignment := ""
	if r.isAligned {
		alignment = "alignas(16) "
	}
	fmt.Fprintf(&text, "struct %s%s {\n", alignment, r.cType)
	for _, f := range r.fields {
		if f.record != nil {
			structs = f.record.appendStructs(structs)
		}
		text.WriteString("  " + f.declaration + ";")
		if f.comment != "" {
			text.WriteString("  // " + f.comment)
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "};\nstatic_assert(sizeof(%s) == %d);", r.cType, 8*r.size())
	if slices.Contains(structs, text.String()) {
		return structs
	}
	return append(structs, text.String())
}
