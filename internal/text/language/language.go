// Package language finds the posts that an English model should not judge.
//
// A skipped post escapes moderation, so doubt counts for English. Detectors that
// choose among all languages are too often wrong on a few words, and the question
// here is narrower. So each word is weighed as English or not, by word lists and spelling.
package language

import (
	"strings"

	"github.com/suasion/suasion/internal/text"
)

// These are sums of the words' weights.
const (
	// A post is English if one sentence reaches englishSentence, or any run of words englishClause.
	englishSentence, englishClause = 3, 5.5
	// Less is enough for the words that a post opens with, up to the first that is not English.
	englishOpening = 4.5
	// Otherwise it is foreign if the whole falls to foreignPost, or with a foreign tag to taggedForeignPost.
	foreignPost, taggedForeignPost = -2, -1
	// Names alone make no post foreign.
	leastFromNames = -1.5
)

// IsForeign reports whether a text has no English sentence or clause, and is in another
// language. The tags, such as "de" or "en-US", count only where it is too short to tell.
func IsForeign(t *text.Text, tags []string) bool {
	var whole sums
	for _, words := range t.Sentences() {
		for _, sentence := range text.SplitAtInnerEnds(withoutHashtags(t, words)) {
			var s sums
			for word := range weighWords(sentence) {
				// These only grow, so most English posts are known by their first few words.
				if s.add(word); s.bestClause >= englishClause || whole.count == 0 && s.opening >= englishOpening {
					return false
				}
			}
			if s.words+s.names >= englishSentence {
				return false
			}
			whole.words, whole.names = whole.words+s.words, whole.names+s.names
			whole.count, whole.against, whole.unknown = whole.count+s.count, whole.against+s.against, whole.unknown+s.unknown
		}
	}
	if claimsForeign(tags) {
		return whole.words+whole.names <= taggedForeignPost
	}
	// One odd word, perhaps before a row of hashtags, is as likely to be slang.
	return whole.words+max(whole.names, leastFromNames) <= foreignPost && (whole.against > 1 || whole.unknown == 0)
}

// withoutHashtags leaves them out because posts in every language have English ones.
func withoutHashtags(t *text.Text, words text.Range) string {
	var kept strings.Builder
	kept.Grow(t.NormalRange(words).Len() + 1)
	for _, word := range t.Words[words.Start:words.End] {
		if !word.IsHashtag {
			kept.WriteString(t.Normal[word.Normal.Start:word.Normal.End])
			kept.WriteByte(' ')
		}
	}
	return kept.String()
}

// sums has a sentence's evidence from names and from other words.
type sums struct {
	words, names float64
	// These are for runs of English words: the latest, the most English, and the one that the sentence opens with.
	clause, bestClause, opening float64
	pastOpening                 bool
	// count is of words, against of those that look foreign, and unknown of those that only their spelling marks so.
	count, against, unknown int
}

func (s *sums) add(word evidence) {
	if word.isName {
		s.names += word.weight
	} else {
		s.words += word.weight
	}
	if s.count++; word.weight < 0 {
		s.against++
	}
	if word.isUnknown {
		s.unknown++
	}
	s.clause = max(0, s.clause+word.inClause)
	s.bestClause = max(s.bestClause, s.clause)
	if s.pastOpening = s.pastOpening || word.inClause <= 0; !s.pastOpening {
		s.opening += max(word.weight, word.inClause)
	}
}

// claimsForeign knows the tags for "undetermined" and "no language", and the private ones such as X's "qme".
func claimsForeign(tags []string) (foreign bool) {
	for _, tag := range tags {
		code, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(tag), "_", "-"), "-")
		switch {
		case code == "en", code == "eng", code == "english":
			return false
		case code != "" && code != "und" && code != "zxx" && code != "mul" && (len(code) != 3 || code[0] != 'q'):
			foreign = true
		}
	}
	return foreign
}
