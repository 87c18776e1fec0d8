//go:build amd64 || arm64

package nvrtccall

import (
	"debug/elf"
	"os"
	"structs"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// library is a shared library as it is in memory, since its file may have been replaced.
type library struct {
	base     unsafe.Pointer
	segments []elf.Prog64
}

// dlInfo is a Dl_info.
type dlInfo struct {
	_    structs.HostLayout
	_    uintptr
	base unsafe.Pointer
	_, _ uintptr
}

// libraryOf returns the library that exports a symbol.
func libraryOf(symbol uintptr) library {
	var info dlInfo
	loadLibc().dladdr(symbol, &info)
	l, header := library{base: info.base}, (*elf.Header64)(info.base)
	l.segments = table[elf.Prog64](l, header.Phoff, uint64(header.Phnum)*uint64(header.Phentsize))
	return l
}

// at takes an offset from the library's base, or an address that the loader has made of one.
func (l library) at(place uint64) unsafe.Pointer {
	if base := uint64(uintptr(l.base)); place >= base {
		place -= base
	}
	return unsafe.Add(l.base, place)
}

func table[T any](l library, place, bytes uint64) []T {
	return unsafe.Slice((*T)(l.at(place)), bytes/uint64(unsafe.Sizeof(*new(T))))
}

// segment returns the zero header if the library has none of that type.
func (l library) segment(kind elf.ProgType) elf.Prog64 {
	for _, s := range l.segments {
		if elf.ProgType(s.Type) == kind {
			return s
		}
	}
	return elf.Prog64{}
}

// rebind makes the library's calls of an imported function go to another address. No other
// library is affected.
func (l library) rebind(name string, to uintptr) error {
	dynamic, tags := l.segment(elf.PT_DYNAMIC), map[elf.DynTag]uint64{}
	for _, entry := range table[elf.Dyn64](l, dynamic.Vaddr, dynamic.Memsz) {
		tags[elf.DynTag(entry.Tag)] = entry.Val
	}
	nameOf := func(index uint32) string {
		symbol := (*elf.Sym64)(l.at(tags[elf.DT_SYMTAB] + uint64(index)*elf.Sym64Size))
		return unix.BytePtrToString((*byte)(l.at(tags[elf.DT_STRTAB] + uint64(symbol.Name))))
	}
	relocations := map[elf.DynTag]elf.DynTag{
		elf.DT_JMPREL: elf.DT_PLTRELSZ,
		elf.DT_RELA:   elf.DT_RELASZ, //nolint:misspell // ELF's name
	}
	for start, size := range relocations {
		for _, r := range table[elf.Rela64](l, tags[start], tags[size]) {
			if index := elf.R_SYM64(r.Info); index == 0 || nameOf(index) != name {
				continue
			}
			if err := l.store(r.Off, to); err != nil {
				return err
			}
		}
	}
	return nil
}

// storing keeps one goroutine from protecting a page that another is about to write.
var storing sync.Mutex

// store writes a word of the global offset table, whose pages the loader may have made read-only.
func (l library) store(offset uint64, value uintptr) error {
	storing.Lock()
	defer storing.Unlock()
	word := (*uintptr)(l.at(offset))
	pageSize, relro := uint64(os.Getpagesize()), l.segment(elf.PT_GNU_RELRO)
	if first := offset / pageSize; first < relro.Vaddr/pageSize || first >= (relro.Vaddr+relro.Memsz)/pageSize {
		*word = value
		return nil
	}
	page := table[byte](l, offset/pageSize*pageSize, pageSize)
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	*word = value
	return unix.Mprotect(page, unix.PROT_READ)
}
