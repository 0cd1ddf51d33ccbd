package extract

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/suasion/suasion/pipeline/record"
)

func (e *Extractor) readValue(ctx context.Context, r record.Record, post *Post) error {
	root, err := e.decode(ctx, r.Value, r.Headers, valueSchemaHeader)
	if err != nil {
		return err
	}
	idErr := e.readID(root, post)
	switch l := e.layout; {
	case l.skip.hold(root):
		post.Kind = NotAPost
		return nil
	case l.deleted.hold(root):
		post.Kind = Deleted
		return idErr
	case l.edited.hold(root):
		post.Kind = Edited
	}
	// A missing text says more about a wrong preset than a missing id does.
	for _, err := range []error{e.readText(root, post), idErr, e.readPrevious(root, post), e.readClarification(root, post)} {
		if err != nil {
			return err
		}
	}
	post.Languages = e.layout.language.in(root).strings()
	for _, dotted := range e.options.CopyFields {
		if found := root.at(dotted); found != nil {
			if post.Fields == nil {
				post.Fields = map[string]json.RawMessage{}
			}
			post.Fields[dotted] = bytes.ToValidUTF8(found.raw, []byte("\ufffd"))
		}
	}
	return nil
}

func (e *Extractor) readID(root *value, post *Post) error {
	if e.options.IDFromKey {
		return nil
	}
	id, absent, err := e.layout.id.read(root)
	// A deletion under a made-up id would delete nothing.
	if absent != nil && (!e.options.Shape.IDOptional || e.layout.deleted.hold(root)) {
		return absent.missing(root)
	}
	if id != "" {
		post.ID = id
	}
	return err
}

func (e *Extractor) readText(root *value, post *Post) error {
	var all path
	for _, field := range e.layout.text {
		all = append(all, field.path...)
	}
	if all.in(root) == nil {
		if e.layout.clarification.in(root) != nil {
			return nil
		}
		return all.missing(root)
	}

	var parts []string
	for _, field := range e.layout.text {
		found := field.path.in(root)
		if found == nil && !field.optional {
			return field.path.missing(root)
		}
		part, intact, err := field.read(found)
		if err != nil {
			return err
		}
		if part != "" {
			parts = append(parts, part)
		}
		post.Rebuilt = post.Rebuilt || !intact || field.convert != nil || len(e.layout.text) > 1
	}
	post.Text = strings.Join(parts, "\n\n")
	return nil
}

func (e *Extractor) readPrevious(root *value, post *Post) error {
	found := e.layout.previous.path.in(root)
	if !found.isSet() {
		return nil
	}
	previous, _, err := e.layout.previous.read(found)
	post.Kind, post.Previous = Edited, &previous
	return err
}

func (e *Extractor) readClarification(root *value, post *Post) error {
	found := e.layout.clarification.in(root)
	if !found.isSet() {
		return nil
	}
	var mistyped *json.UnmarshalTypeError
	switch err := json.Unmarshal(found.raw, &post.Clarification); {
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return fmt.Errorf("clarification.%s cannot be a JSON %s", mistyped.Field, mistyped.Value)
	case err != nil:
		return errors.New(`"clarification" must be an object`)
	}
	return nil
}
