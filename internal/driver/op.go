package driver

import "unsafe"

// Op is one step of a stream's work. Its kind says which other fields count.
type Op struct {
	Kind Kind

	Function        Function
	Blocks, Threads int
	Params          []uint64 // each in the low bytes of its word

	Dst, Src uint64
	Size     int // bytes; above 0
	Data     []byte

	Event Event
	Graph Graph
}

// Kind is what an [Op] does.
type Kind uint8

const (
	// Launch runs Function on Blocks > 0 blocks of Threads threads, with Params.
	Launch Kind = iota
	// Copy copies Size bytes from Src to Dst, which do not overlap. Each is pinned memory, or
	// that of any device of this back end.
	Copy
	// Upload copies Data to Dst. Queuing it may wait for the stream, the more likely the longer it is.
	Upload
	// Zero clears Size bytes at Dst.
	Zero
	// Signal makes Event stand for the stream's work so far.
	Signal
	// Await holds the stream back until the work that Event now stands for has finished.
	Await
	// Replay runs Graph.
	Replay
)

// AddressOf returns where some pinned memory is, for a [Copy].
func AddressOf(pinned []byte) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(pinned))))
}

// MaxUpload is the most Data that an Upload may have. CUDA sends that much along with its commands.
const MaxUpload = 64 << 10
