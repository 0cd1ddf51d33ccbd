// Package ensemble turns a post into sequences for each member of a model, and the
// members' outputs into one prediction. Members may use different tokenizers, so
// their outputs meet at what they share: words, sentence groups and fillers.
package ensemble

import (
	"errors"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/tokenizer"
	"github.com/suasion/suasion/internal/text"
)

// NoWord marks a token that belongs to no word: a special token or a line-break mark.
const NoWord = -1

// Piece is one sequence for one member.
type Piece struct {
	Member   *model.Member
	Sequence model.Sequence
	// Unit is the index of the sentence group or the filler that the sequence shows.
	Unit int
	// Words gives the word of each token. It is nil for a filler.
	Words []int
	// Keep is the tokens whose outputs count. Each token of the text is kept in
	// one window: the one where it is farthest from an edge.
	Keep text.Range
}

// Encoding is all the sequences that one model needs for one post.
type Encoding struct {
	Pieces []Piece
	// Tokens is the length of all the sequences of one member, for the member that has most.
	Tokens int

	model        *model.Model
	units, words int
}

// EncodeText lays a text out in sentence groups, and long groups in windows.
// It gives up once Tokens is over maxTokens, and the encoding is then incomplete.
func EncodeText(m *model.Model, t *text.Text, maxTokens int) (*Encoding, error) {
	groups := t.Groups(m.Bundle.GroupWords)
	e := &Encoding{model: m, units: len(groups), words: len(t.Words)}
	for _, member := range m.Members {
		if e.share(member) {
			continue
		}
		template, total := member.Tokenizer.Single, 0
		for unit, group := range groups {
			tokens, words, err := tokenize(member.Tokenizer.EncodeLegible, t, group)
			if err != nil {
				return nil, err
			}
			for _, w := range Windows(len(tokens), member.Window-template.Overhead(), member.Overlap) {
				piece := Piece{Member: member, Unit: unit}
				var first int
				piece.Sequence.IDs, piece.Sequence.Segments, first = template.Apply(tokens[w.Tokens.Start:w.Tokens.End])
				piece.Sequence.Focus = text.Range{End: len(piece.Sequence.IDs)}
				piece.Words = make([]int, len(piece.Sequence.IDs))
				for i := range piece.Words {
					piece.Words[i] = NoWord
				}
				copy(piece.Words[first:], words[w.Tokens.Start:w.Tokens.End])
				shift := first - w.Tokens.Start
				piece.Keep = text.Range{Start: w.Keep.Start + shift, End: w.Keep.End + shift}
				total += len(piece.Sequence.IDs)
				if e.Pieces, e.Tokens = append(e.Pieces, piece), max(e.Tokens, total); total > maxTokens {
					return e, nil
				}
			}
		}
	}
	return e, nil
}

// share gives a member the sequences of an earlier one that reads text in the same way, if there is one.
func (e *Encoding) share(member *model.Member) bool {
	var like *model.Member
	for _, piece := range e.Pieces {
		if other := piece.Member; like == nil && other.Tokenizer == member.Tokenizer && other.Window == member.Window && other.Overlap == member.Overlap {
			like = other
		}
		if piece.Member == like {
			piece.Member = member
			e.Pieces = append(e.Pieces, piece)
		}
	}
	return like != nil
}

// Filling is a passage with one filler put in its blank.
type Filling struct {
	// Text is the filler without its padding.
	Text    string
	Heading *text.Text
	Passage *text.Text
	// Words is the filler's place in Passage, and is not empty.
	Words text.Range
}

// EncodeFillings gives a pair for each filling: the heading, cut to a quarter
// of the window, and as much of the passage around the filler as fits.
func EncodeFillings(m *model.Model, fillings []Filling) (*Encoding, error) {
	e := &Encoding{model: m, units: len(fillings)}
	for _, member := range m.Members {
		total := 0
		for unit, filling := range fillings {
			sequence, err := fillerSequence(member, filling)
			if err != nil {
				return nil, err
			}
			total += len(sequence.IDs)
			e.Pieces, e.Tokens = append(e.Pieces, Piece{Member: member, Sequence: sequence, Unit: unit}), max(e.Tokens, total)
		}
	}
	return e, nil
}

func fillerSequence(member *model.Member, f Filling) (model.Sequence, error) {
	template := member.Tokenizer.Pair
	room := member.Window - template.Overhead()
	heading, _, err := tokenize(member.Tokenizer.Encode, f.Heading, text.Range{End: min(len(f.Heading.Words), room)})
	if err != nil {
		return model.Sequence{}, err
	}
	heading = heading[:min(len(heading), room/4)]
	room -= len(heading)

	passage, _, err := tokenize(member.Tokenizer.Encode, f.Passage, around(f.Words, f.Words.Len()+2*room, len(f.Passage.Words)))
	if err != nil {
		return model.Sequence{}, err
	}
	filler := text.TrimPunctuation(f.Passage.Normal, f.Passage.NormalRange(f.Words))
	var focus text.Range
	for i, token := range passage {
		if token.Bytes.Overlap(filler) > 0 {
			if focus.Len() == 0 {
				focus.Start = i
			}
			focus.End = i + 1
		}
	}
	switch {
	case focus.Len() == 0:
		return model.Sequence{}, errors.New("a filler has no character that the model can read")
	case focus.Len() > room:
		return model.Sequence{}, errors.New("a filler is longer than the model's window")
	}
	shown := around(focus, room, len(passage))
	ids, segments, first := template.Apply(heading, passage[shown.Start:shown.End])
	shift := first - shown.Start
	return model.Sequence{IDs: ids, Segments: segments, Focus: text.Range{Start: focus.Start + shift, End: focus.End + shift}}, nil
}

// around widens centre to size elements out of total, evenly where the ends allow.
func around(centre text.Range, size, total int) text.Range {
	start := max(0, min(centre.Start-(size-centre.Len())/2, total-size))
	return text.Range{Start: start, End: min(total, start+size)}
}

// tokenize gives the tokens of some words, with offsets into t.Normal, and the word of each.
func tokenize(encode func(string) ([]tokenizer.Token, error), t *text.Text, words text.Range) ([]tokenizer.Token, []int, error) {
	if words.Len() == 0 {
		return nil, nil, nil
	}
	bytes := t.NormalRange(words)
	tokens, err := encode(t.Normal[bytes.Start:bytes.End])
	if err != nil {
		return nil, nil, err
	}
	owners := make([]int, len(tokens))
	word := words.Start
	for i := range tokens {
		token := &tokens[i].Bytes
		token.Start, token.End = token.Start+bytes.Start, token.End+bytes.Start
		for word < words.End-1 && t.Words[word].Normal.End <= token.Start {
			word++
		}
		owners[i] = NoWord
		if token.Overlap(t.Words[word].Normal) > 0 {
			owners[i] = word
		}
	}
	return tokens, owners, nil
}
