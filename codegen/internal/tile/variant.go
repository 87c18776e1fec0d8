package tile

// The sizes of a block's shared memory. They leave room for eight, six or five blocks on a multiprocessor of an H100.
const (
	OneCopyKB    = 24
	TwoCopiesKB  = 36
	MoreCopiesKB = 44
)

// WideSpan is the span from which offsets have 64 bits, since a copy may reach twice as far as its view.
const WideSpan = 1e9

// Variant is the part of a kind's variant that its tiles depend on.
type Variant struct {
	Rank     uint8 // of the loop
	SharedKB uint8
	Bulk     bool // long runs go by the device's BulkCopy

	// An elementwise kernel's vectors have Vec elements, and lie along runs of RunRank axes.
	Vec, RunRank uint8

	CoreAxes   uint8 // a bit for each axis that is along a core
	WholeCores bool  // no core is split between tiles

	// These have a bit for each argument.
	Arrays   uint64
	Copied   uint64 // through shared memory
	Swizzled uint64 // the granules of its copy are permuted, to avoid bank conflicts
}

// InCore reports whether an axis is along a core.
func (v *Variant) InCore(axis int) bool { return v.CoreAxes>>axis&1 != 0 }

// IsArray reports whether an argument's bit is set in Arrays.
func (v *Variant) IsArray(arg int) bool { return v.Arrays>>arg&1 != 0 }

// Copies is likewise for Copied.
func (v *Variant) Copies(arg int) bool { return v.Copied>>arg&1 != 0 }

// Swizzles is likewise for Swizzled.
func (v *Variant) Swizzles(arg int) bool { return v.Swizzled>>arg&1 != 0 }

func (v *Variant) isElementwise() bool { return v.CoreAxes == 0 }
