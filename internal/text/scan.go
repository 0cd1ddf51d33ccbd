package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// scannedWord is a Word with its normal form, before the forms are joined.
type scannedWord struct {
	Word
	form string
}

// scanner divides a text into words: at white space, around addresses, and where words touch.
type scanner struct {
	original  string
	latinText bool
	keepAll   bool

	words                    []scannedWord
	hasAddress, afterAddress bool
}

func (s *scanner) scan() []scannedWord {
	s.words = make([]scannedWord, 0, min(2+strings.Count(s.original, " "), 1024))
	start := 0
	for i, r := range s.original {
		if r > ' ' && r < utf8.RuneSelf || !isSpace(r) {
			continue
		}
		if start < i {
			s.addField(Range{start, i})
		}
		if start = i + utf8.RuneLen(r); r != ' ' && len(s.words) > 0 && strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", r) {
			s.words[len(s.words)-1].EndsLine = true
		}
	}
	if start < len(s.original) {
		s.addField(Range{start, len(s.original)})
	}
	return s.words
}

// addField takes a run of characters between white space.
func (s *scanner) addField(field Range) {
	content := s.original[field.Start:field.End]
	if isPlain(content) && content != "http" && content != "https" {
		s.add(field, content, false)
		return
	}
	var addresses []Range
	if !s.keepAll {
		addresses = findAddresses(content)
	}
	if len(addresses) == 0 {
		s.addTouchingWords(field)
		return
	}
	rest := field.Start
	for _, address := range addresses {
		s.addBesideAddress(Range{rest, field.Start + address.Start}, rest > field.Start)
		s.hasAddress, s.afterAddress, rest = true, true, field.Start+address.End
	}
	s.addBesideAddress(Range{rest, field.End}, true)
}

// isPlain is true of most words: letters, and perhaps a closing sign.
func isPlain(field string) bool {
	letters := 0
	for letters < len(field) && (isASCIILetter(rune(field[letters])) || field[letters] == '\'') {
		letters++
	}
	return letters == len(field) || strings.TrimLeft(field[letters:], ".,!?") == ""
}

// addBesideAddress drops the punctuation that belonged to an address, but keeps the end of a sentence.
func (s *scanner) addBesideAddress(part Range, follows bool) {
	content := s.original[part.Start:part.End]
	if strings.ContainsFunc(content, func(r rune) bool { return isAlphanumeric(r) || isEmoji(r) }) {
		s.addTouchingWords(part)
	} else if i := strings.IndexAny(content, ".!?"); i >= 0 && follows && len(s.words) > 0 {
		if last := &s.words[len(s.words)-1]; !last.EndsLine && isAlphanumeric(lastRune(last.form)) {
			last.form += content[i : i+1]
		}
	}
}

// addTouchingWords divides "wake👏up", "#one#two" and "over.Next".
func (s *scanner) addTouchingWords(part Range) {
	content, start := s.original[part.Start:part.End], 0
	for i := 0; i < len(content); {
		r, size := utf8.DecodeRuneInString(content[i:])
		end, next := -1, i+size
		switch {
		case isEmoji(r) && !s.keepAll:
			next = len(content) - len(strings.TrimLeftFunc(content[i:], isEmojiPart))
			if isAlphanumeric(lastRune(content[:i])) && isAlphanumeric(firstRune(content[next:])) {
				end = i
			}
		case r == '#' && i > start && unicode.IsLetter(firstRune(content[next:])) && !strings.ContainsRune(`"'“‘([*`, lastRune(content[:i])):
			end, next = i, i
		case strings.ContainsRune(".!?…", r):
			next = len(content) - len(strings.TrimLeft(content[i:], ".!?…"))
			if joinsSentences(content[start:i], content[i:next], content[next:]) {
				end = next
			}
		}
		if end >= 0 {
			s.addFolded(Range{part.Start + start, part.Start + end})
			start = next
		}
		i = next
	}
	s.addFolded(Range{part.Start + start, part.End})
}

// joinsSentences tells a missing space from the dots in "Ph.D", "node.js" and "id!ot".
func joinsSentences(before, signs, after string) bool {
	if len(before) < 2 || !isASCIILetter(lastRune(before)) || !isASCIILetter(rune(before[len(before)-2])) || !isASCIILetter(firstRune(after)) {
		return false
	}
	return len(signs) > 1 || signs == "?" || len(before) > 2 && unicode.IsLower(lastRune(before)) && unicode.IsUpper(firstRune(after))
}

func (s *scanner) addFolded(place Range) {
	folded := fold(s.original[place.Start:place.End], s.latinText)
	if words, ok := splitHashtag(folded); ok {
		s.add(place, words, true)
	} else if folded != "" {
		s.add(place, respell(folded), false)
	}
}

func (s *scanner) add(place Range, form string, isHashtag bool) {
	s.words = append(s.words, scannedWord{Word{Original: place, AfterAddress: s.afterAddress, IsHashtag: isHashtag}, form})
	s.afterAddress = false
}

// dropEmojiBetweenWords reads "wake 👏 up" as "wake up". An emoji that ends a sentence or a line stays.
func dropEmojiBetweenWords(words []scannedWord) []scannedWord {
	isPicture := func(w scannedWord) bool {
		return !strings.ContainsFunc(w.form, func(r rune) bool { return !isEmojiPart(r) })
	}
	if !slices.ContainsFunc(words, isPicture) {
		return words
	}
	kept := words[:0]
	for i := 0; i < len(words); {
		end := i
		for end < len(words) && isPicture(words[end]) && !words[end].EndsLine && !words[end].AfterAddress {
			end++
		}
		between := i > 0 && end > i && end < len(words) && !kept[len(kept)-1].EndsLine &&
			isAlphanumeric(lastRune(kept[len(kept)-1].form)) && isAlphanumeric(firstRune(words[end].form))
		end = max(end, i+1)
		if !between {
			kept = append(kept, words[i:end]...)
		}
		i = end
	}
	return kept
}

// isEmoji leaves out the enclosed letters, which are symbols too.
func isEmoji(r rune) bool {
	return r >= 0x2300 && r <= 0x23ff || r >= 0x25a0 && r <= 0x2775 || r >= 0x2794 && r <= 0x27bf ||
		r >= 0x2b00 && r <= 0x2bff || r >= 0x1f1e6 && r <= 0x1faff
}

func isEmojiPart(r rune) bool {
	return isEmoji(r) || r == '\u200d' || r == '\ufe0f' || r >= 0xe0020 && r <= 0xe007f
}

func isASCIILetter(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}
