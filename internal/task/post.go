package task

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/internal/text/language"
)

// MaxFillers bounds the work that one clarification can ask for.
const MaxFillers = 64

// clarificationContextBytes, on each side of the blank, is more than a window of 512 tokens shows.
const clarificationContextBytes = 4096

// Clarification is a sentence with a blank, its context, and fillers to grade.
type Clarification struct {
	Title    string   `json:"title,omitempty"`
	Section  string   `json:"section,omitempty"`
	Before   string   `json:"before,omitempty"`
	Sentence string   `json:"sentence"`
	After    string   `json:"after,omitempty"`
	Pattern  string   `json:"pattern,omitempty"`
	Fillers  []string `json:"fillers"`
}

// Bytes is the length of all the clarification's text. That of nil is 0.
func (c *Clarification) Bytes() int {
	if c == nil {
		return 0
	}
	size := len(c.Title) + len(c.Section) + len(c.Before) + len(c.Sentence) + len(c.After)
	for _, filler := range c.Fillers {
		size += len(filler)
	}
	return size
}

// Post is normalised input, the same for serving, training and evaluation.
type Post struct {
	Text     *text.Text
	Fillings []ensemble.Filling
	// Inserted has the bytes of Text.Original for the last of Fillings, which an
	// edit put in. It is nil unless AddEdit was called.
	Inserted []text.Range
}

// NewPost normalises a text and a clarification, which may be nil.
func NewPost(original string, c *Clarification) (*Post, error) {
	post := &Post{Text: text.Normalize(original)}
	if c == nil {
		return post, nil
	}
	var err error
	post.Fillings, err = c.fillings()
	return post, err
}

// NormalBytes is the size of the post's text once it is normalised, or of its fillers' passages if that is more.
func (p *Post) NormalBytes() int {
	passages := 0
	for _, f := range p.Fillings {
		passages += len(f.Heading.Normal) + len(f.Passage.Normal)
	}
	return max(len(p.Text.Normal), passages)
}

// IsForeign reports whether neither the text nor the clarification is in English.
func (p *Post) IsForeign(tags []string) bool {
	hasText, hasClarification := len(p.Text.Words) > 0, len(p.Fillings) > len(p.Inserted)
	return (hasText || hasClarification) &&
		(!hasText || language.IsForeign(p.Text, tags)) &&
		(!hasClarification || language.IsForeign(p.Fillings[0].Passage, tags))
}

var blank = regexp.MustCompile(`_{3,}`)

func (c *Clarification) fillings() ([]ensemble.Filling, error) {
	halves := blank.Split(c.Sentence, -1)
	switch {
	case len(halves) != 2:
		return nil, fmt.Errorf("clarification.sentence needs one blank (three or more underscores), and has %d", max(0, len(halves)-1))
	case len(c.Fillers) == 0 || len(c.Fillers) > MaxFillers:
		return nil, fmt.Errorf("clarification.fillers needs 1 to %d fillers, and has %d", MaxFillers, len(c.Fillers))
	}
	// Each filler's sequence tokenises the heading again.
	title := c.Title + "\n" + c.Section
	heading := text.Normalize(title[:min(len(title), clarificationContextBytes)])
	// The sentence has a line to itself, which shows the model where it starts and ends.
	left, right := c.Before+"\n"+halves[0], halves[1]+"\n"+c.After
	// Each filler has a copy. A character that is cut in two is dropped as invalid.
	left, right = left[max(0, len(left)-clarificationContextBytes):], right[:min(len(right), clarificationContextBytes)]

	fillings := make([]ensemble.Filling, len(c.Fillers))
	for i, sent := range c.Fillers {
		filler := strings.TrimSpace(sent)
		if text.Normalize(filler).IsBlank() {
			return nil, errors.New("clarification.fillers has an empty filler")
		}
		passage := text.NormalizeInFull(left + filler + right)
		words := passage.WordsIn(text.Range{Start: len(left), End: len(left) + len(filler)})
		fillings[i] = ensemble.Filling{Text: filler, Heading: heading, Passage: passage, Words: words}
	}
	return fillings, nil
}
