package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold undoes what hides a word from a model but not from a reader: invisible
// characters, styled letters, stacked marks and look-alikes from other scripts.
func fold(word string, latinText bool) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return word
	}
	word = norm.NFKC.String(strings.Map(unstyle, word))
	if disguised(word, latinText) {
		word = strings.Map(func(r rune) rune { return lookUp(lookAlikes, r) }, word)
	}
	// NFKC expands a few characters, such as ¨, to forms that start with a space.
	return strings.TrimSpace(dropDecoration(word))
}

// unstyle drops what cannot be seen and maps the styles that NFKC leaves alone.
// Invalid UTF-8 arrives as U+FFFD.
func unstyle(r rune) rune {
	switch {
	case r == utf8.RuneError,
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	case r >= '🅐' && r <= '🅩':
		return 'A' + r - '🅐'
	case r >= '🅰' && r <= '🆉':
		return 'A' + r - '🅰'
	}
	return lookUp(styles, r)
}

// disguised reports whether a word's Cyrillic or Greek letters stand in for
// Latin ones: all have a Latin twin, and the word or its text is Latin.
func disguised(word string, latinText bool) bool {
	latin := latinText
	for _, r := range word {
		if _, twin := lookAlikes[r]; twin || !unicode.IsLetter(r) {
			continue
		}
		if !unicode.Is(unicode.Latin, r) {
			return false
		}
		latin = true
	}
	return latin
}

// dropDecoration removes the combining marks that composition left over on
// Latin letters and ASCII: strike-through, underline and the like.
func dropDecoration(word string) string {
	onLatin := true
	return strings.Map(func(r rune) rune {
		if !unicode.IsMark(r) {
			onLatin = r < utf8.RuneSelf || unicode.Is(unicode.Latin, r)
		} else if onLatin {
			return -1
		}
		return r
	}, word)
}

// mostlyLatin counts only letters that are surely of another script against it.
func mostlyLatin(s string) bool {
	balance := 0
	for _, r := range s {
		if !unicode.IsLetter(r) {
			continue
		}
		if r < utf8.RuneSelf || unicode.Is(unicode.Latin, r) {
			balance++
		} else if _, twin := lookAlikes[r]; !twin && !unicode.Is(unicode.Common, r) {
			balance--
		}
	}
	return balance > 0
}

var styles = pairs(
	"ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ"+"ɑɡ"+"‘’‛ʼ“”„‟‐‑",
	"abcdefghijklmnopqrstuvwyz"+"ag"+`''''""""--`,
)

var lookAlikes = pairs(
	"асԁеһіјкӏорԛѕԝхуАВСЕНІЈКМОРԚЅТԜХУҮ"+"αικνορυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
	"acdehijklopqswxyABCEHIJKMOPQSTWXYY"+"aikvopuxABEZHIKMNOPTYX",
)

func pairs(from, to string) map[rune]rune {
	table := map[rune]rune{}
	for i, r := range []rune(from) {
		table[r] = rune(to[i])
	}
	return table
}

func lookUp(table map[rune]rune, r rune) rune {
	if plain, ok := table[r]; ok {
		return plain
	}
	return r
}
