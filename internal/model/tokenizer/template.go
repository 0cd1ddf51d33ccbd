package tokenizer

import (
	"encoding/json"
	"fmt"
)

// Template is the order of special tokens and texts in a sequence.
type Template []slot

// A slot is one special token or, when text is not negative, the text of that index.
type slot struct {
	text    int
	id      int32
	segment int32
}

func specialSlot(id, segment int32) slot     { return slot{text: -1, id: id, segment: segment} }
func textSlot(index int, segment int32) slot { return slot{text: index, segment: segment} }

// Overhead is the number of special tokens that the template adds.
func (t Template) Overhead() int {
	n := 0
	for _, s := range t {
		if s.text < 0 {
			n++
		}
	}
	return n
}

// Apply gives a sequence's token ids and segment ids, and the position of the last text in them.
func (t Template) Apply(texts ...[]Token) (ids, segments []int32, last int) {
	size := len(t)
	for _, tokens := range texts {
		size += len(tokens)
	}
	ids, segments = make([]int32, 0, size), make([]int32, 0, size)
	for _, s := range t {
		if s.text < 0 {
			ids, segments = append(ids, s.id), append(segments, s.segment)
			continue
		}
		if s.text == len(texts)-1 {
			last = len(ids)
		}
		for _, token := range texts[s.text] {
			ids, segments = append(ids, token.ID), append(segments, s.segment)
		}
	}
	return ids, segments, last
}

// postProcessor is the union of the post-processors that a tokenizer.json may hold.
type postProcessor struct {
	Type string `json:"type"`

	Processors []*postProcessor `json:"processors"`

	CLS namedID `json:"cls"`
	SEP namedID `json:"sep"`

	Single        []templatePiece `json:"single"`
	Pair          []templatePiece `json:"pair"`
	SpecialTokens map[string]struct {
		IDs []int32 `json:"ids"`
	} `json:"special_tokens"`
}

// namedID reads the id out of ["[SEP]", 102].
type namedID int32

func (n *namedID) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[2]any{new(string), (*int32)(n)})
}

type templatePiece struct {
	SpecialToken, Sequence *struct {
		ID      string `json:"id"`
		Segment int32  `json:"type_id"`
	}
}

func (p *postProcessor) templates() (single, pair Template, err error) {
	if p == nil {
		p = &postProcessor{}
	}
	cls, sep := specialSlot(int32(p.CLS), 0), specialSlot(int32(p.SEP), 0)
	first := textSlot(0, 0)
	switch p.Type {
	case "TemplateProcessing":
		return p.template(p.Single), p.template(p.Pair), nil
	case "BertProcessing":
		return Template{cls, first, sep}, Template{cls, first, sep, textSlot(1, 1), specialSlot(sep.id, 1)}, nil
	case "RobertaProcessing":
		return Template{cls, first, sep}, Template{cls, first, sep, sep, textSlot(1, 0), sep}, nil
	case "Sequence":
		for _, step := range p.Processors {
			if step != nil && step.Type != "ByteLevel" { // which only trims offsets
				return step.templates()
			}
		}
	}
	return nil, nil, fmt.Errorf("post-processor %q adds no special tokens, so this is not an encoder's tokenizer", p.Type)
}

func (p *postProcessor) template(pieces []templatePiece) Template {
	var t Template
	for _, piece := range pieces {
		switch {
		case piece.SpecialToken != nil:
			for _, id := range p.SpecialTokens[piece.SpecialToken.ID].IDs {
				t = append(t, specialSlot(id, piece.SpecialToken.Segment))
			}
		case piece.Sequence != nil && piece.Sequence.ID == "A":
			t = append(t, textSlot(0, piece.Sequence.Segment))
		case piece.Sequence != nil:
			t = append(t, textSlot(1, piece.Sequence.Segment))
		}
	}
	return t
}
