package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold undoes what hides a word from a model but not from a reader: invisible
// characters, styled letters, stacked marks, look-alikes from other scripts, and
// symbols stuck to it.
func fold(word string, latinText bool) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return word
	}
	word = undisguise(norm.NFKC.String(strings.Map(unstyle, word)), latinText)
	// NFKC expands a few characters, such as ¨, to forms that start with a space.
	return strings.TrimSpace(setLatinApart(dropDecoration(word)))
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

// undisguise puts Latin letters for their look-alikes, in a word that has Latin
// letters or, in a Latin text, has nothing but their twins.
func undisguise(word string, latinText bool) string {
	ownLetter := func(r rune) bool { return unicode.IsLetter(r) && twins[r] == 0 }
	if !strings.ContainsFunc(word, isLatin) && (!latinText || strings.ContainsFunc(word, ownLetter)) {
		return word
	}
	return strings.Map(func(r rune) rune { return lookUp(cousins, lookUp(twins, r)) }, word)
}

// setLatinApart puts a space where Latin letters or digits touch an emoji or
// another script. WordPiece gives up a whole word for one character that it lacks.
func setLatinApart(word string) string {
	plain := func(r rune) bool { return isLatin(r) || r >= '0' && r <= '9' }
	strange := func(r rune) bool { return r >= utf8.RuneSelf && !isLatin(r) && !unicode.IsPunct(r) }
	var apart strings.Builder
	previous := ' '
	for _, r := range word {
		if plain(previous) && strange(r) || strange(previous) && plain(r) {
			apart.WriteByte(' ')
		}
		apart.WriteRune(r)
		previous = r
	}
	return apart.String()
}

// dropDecoration removes the combining marks that composition left over on
// Latin letters and ASCII: strike-through, underline and the like.
func dropDecoration(word string) string {
	onLatin := true
	return strings.Map(func(r rune) rune {
		if !unicode.IsMark(r) {
			onLatin = r < utf8.RuneSelf || isLatin(r)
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
		switch {
		case isASCIILetter(r):
			balance++
		case r < utf8.RuneSelf || !unicode.IsLetter(r):
		case isLatin(r):
			balance++
		case twins[r] == 0 && !unicode.Is(unicode.Common, r):
			balance--
		}
	}
	return balance > 0
}

var styles = pairs(
	"ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ"+"ɑɡɩǫ"+"‘’‛ʼ“”„‟‐‑",
	"abcdefghijklmnopqrstuvwyz"+"agiq"+`''''""""--`,
)

// Cyrillic, Greek and Armenian letters that pass for Latin ones. A whole word
// can be forged of twins; cousins convince only beside real Latin letters.
var (
	twins = pairs(
		"асԁеһіјкӏорԛѕԝхуүАВСЕНІЈКМОРԚЅТԜХУҮ"+"αικνορυχϳΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"+"օսոհՕՍՏԼ",
		"acdehijklopqswxyyABCEHIJKMOPQSTWXYY"+"aikvopuxjABEZHIKMNOPTYX"+"ounhOUSL",
	)
	cousins = pairs(
		"вгимнптшьяєёїѵғҽԍԃԋИЯЁЇҒԌ"+"βγεηςτωάέίόύ"+"ագզռց",
		"brumhntwbreeivfegdhNREIFG"+"byenctwaeiou"+"wqqng",
	)
)

func isLatin(r rune) bool { return unicode.Is(unicode.Latin, r) }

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
