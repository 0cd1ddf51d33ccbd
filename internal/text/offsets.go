package text

import (
	"unicode/utf16"
	"unicode/utf8"
)

// Unit is what a published offset counts.
type Unit string

// Python indexes strings by code point, Java and JavaScript by UTF-16 unit, Go by byte.
const (
	CodePoint Unit = "codepoint"
	UTF16     Unit = "utf16"
	Byte      Unit = "byte"
)

// Units lists the valid units.
var Units = []Unit{CodePoint, UTF16, Byte}

// Offsets maps each byte offset of s that starts a character, and len(s), to
// the same place counted in the unit. An invalid byte is one character.
func (u Unit) Offsets(s string) []int {
	offsets := make([]int, len(s)+1)
	count := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		offsets[i] = count
		switch u {
		case CodePoint:
			count++
		case UTF16:
			count += utf16.RuneLen(r)
		case Byte:
			count += size
		}
		i += size
	}
	offsets[len(s)] = count
	return offsets
}

// ByteOffsets maps each code point offset of s, its end included, to a byte offset.
func ByteOffsets(s string) []int {
	offsets := make([]int, 0, len(s)+1)
	for i := range s {
		offsets = append(offsets, i)
	}
	return append(offsets, len(s))
}
