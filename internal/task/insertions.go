package task

import (
	"fmt"

	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/internal/text/edit"
)

const (
	// MaxInsertions bounds the work that one edit can ask for.
	MaxInsertions = 1024
	// contextBytes, on each side of a phrase, is more than a grader's window shows.
	contextBytes = 1024
)

// AddEdit makes a filling of each short phrase that the text has gained. Both
// versions keep their mentions and links, or a word that replaced one would look inserted.
func (p *Post) AddEdit(previous string) error {
	t := text.NormalizeInFull(p.Text.Original)
	insertions := edit.Insertions(text.NormalizeInFull(previous), t)
	if len(insertions) > MaxInsertions {
		return fmt.Errorf("the edit inserts %d phrases, over the limit of %d", len(insertions), MaxInsertions)
	}
	p.Inserted = make([]text.Range, len(insertions))
	for i, insertion := range insertions {
		phrase := t.NormalRange(insertion.Words)
		first, last := insertion.Words.Start, insertion.Words.End-1
		for first > 0 && phrase.Start-t.Words[first-1].Normal.Start <= contextBytes {
			first--
		}
		for last+1 < len(t.Words) && t.Words[last+1].Normal.End-phrase.End <= contextBytes {
			last++
		}
		// As in a clarification, the sentence has a line to itself.
		sentence := text.Range{Start: max(first, insertion.Sentence.Start), End: min(last+1, insertion.Sentence.End)}
		passage := t.Excerpt(text.Range{Start: first, End: last + 1}, sentence)

		p.Inserted[i] = text.TrimPunctuation(t.Original, t.OriginalRange(insertion.Words))
		p.Fillings = append(p.Fillings, ensemble.Filling{
			Text: t.Original[p.Inserted[i].Start:p.Inserted[i].End], Heading: text.Normalize(""), Passage: passage,
			Words: text.Range{Start: insertion.Words.Start - first, End: insertion.Words.End - first},
		})
	}
	return nil
}
