package cudac

import (
	"slices"
	"strings"
)

// Keywords are the words of C++ that cannot name a variable.
const Keywords = `alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t class
	compl const const_cast constexpr continue decltype default delete do double dynamic_cast else enum explicit export
	extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or
	or_eq private protected public register reinterpret_cast return short signed sizeof static static_assert static_cast
	struct switch template this thread_local throw true try typedef typeid typename union unsigned using virtual void
	volatile wchar_t while xor xor_eq`

var keywords = strings.Fields(Keywords)

// IsKeyword reports whether a word is one of [Keywords].
func IsKeyword(word string) bool { return slices.Contains(keywords, word) }
