package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Shape says where the parts of a post lie in a record. docs/inputs.md gives the notation.
type Shape struct {
	// Plain means that the value is the text itself, and not JSON.
	Plain bool
	// Text lists the fields to join.
	Text []string
	ID   string
	// IDOptional lets a record with no id be named by its source.
	IDOptional bool
	// KeyID is where the id lies in a key that is JSON or Avro.
	KeyID                                 string
	Language, PreviousText, Clarification string
	// The rules are tried in this order, so a deleted like is skipped.
	SkipWhen, DeletedWhen, EditedWhen []string
}

// With gives the shape with the parts that the user has set put in.
func (s Shape) With(own Shape) Shape {
	replace := func(list *[]string, with []string) {
		if len(with) > 0 {
			*list = with
		}
	}
	replace(&s.Text, own.Text)
	replace(&s.SkipWhen, own.SkipWhen)
	replace(&s.DeletedWhen, own.DeletedWhen)
	replace(&s.EditedWhen, own.EditedWhen)
	s.ID, s.IDOptional = cmp.Or(own.ID, s.ID), s.IDOptional && own.ID == ""
	s.KeyID, s.Language, s.PreviousText = cmp.Or(own.KeyID, s.KeyID), cmp.Or(own.Language, s.Language), cmp.Or(own.PreviousText, s.PreviousText)
	return s
}

// layout is a Shape, parsed.
type layout struct {
	text                    []textField
	previous                textField
	id, keyID               idTemplate
	language, clarification path
	skip, deleted, edited   rules
}

// parse names each fault by its setting.
func (s Shape) parse() (*layout, error) {
	l := &layout{}
	var faults []error
	if s.Plain && (len(slices.Concat(s.Text, s.SkipWhen, s.DeletedWhen, s.EditedWhen)) > 0 || s.ID+s.Language+s.PreviousText != "") {
		return nil, errors.New("plain text has no fields, so it takes no input_ setting but input_key_id")
	}
	l.text = make([]textField, len(s.Text))
	for i, spec := range s.Text {
		faults = append(faults, parseInto(&l.text[i], parseTextField, spec, "input_text"))
	}
	if s.ID != "" {
		faults = append(faults, parseInto(&l.id, parseIDTemplate, s.ID, "input_id"))
	}
	if s.KeyID != "" {
		faults = append(faults, parseInto(&l.keyID, parseIDTemplate, s.KeyID, "input_key_id"))
	}
	return l, errors.Join(append(faults,
		parseInto(&l.previous, parseTextField, s.PreviousText, "input_previous_text"),
		parseInto(&l.language, parsePath, s.Language, "input_language"),
		parseInto(&l.clarification, parsePath, s.Clarification, "preset"),
		parseInto(&l.skip, parseRules, s.SkipWhen, "input_skip_when"),
		parseInto(&l.deleted, parseRules, s.DeletedWhen, "input_deleted_when"),
		parseInto(&l.edited, parseRules, s.EditedWhen, "input_edited_when"),
	)...)
}

func parseInto[Spec, Parsed any](target *Parsed, parse func(Spec) (Parsed, error), spec Spec, setting string) (err error) {
	if *target, err = parse(spec); err != nil {
		return fmt.Errorf("setting %s: %w", setting, err)
	}
	return nil
}

// Paths lists the dotted paths where text may lie, and all the others that the extractor reads.
func (e *Extractor) Paths() (text, others []string) {
	l := e.layout
	for _, f := range l.text {
		text = append(text, f.path...)
	}
	others = slices.Concat(l.previous.path, l.language, slices.Concat(l.id.paths...), e.options.CopyFields)
	for _, t := range slices.Concat(slices.Concat(l.skip, l.deleted, l.edited)...) {
		others = append(others, t.path...)
	}
	return text, others
}
