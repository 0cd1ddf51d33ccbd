package extract

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/suasion/suasion/pipeline/record"
)

func (e *Extractor) readValue(ctx context.Context, r record.Record, post *Post) error {
	root, err := e.decode(ctx, r, r.Value, "value")
	if err != nil {
		return err
	}
	switch post.Kind = e.layout.kindOf(root); {
	case post.Kind == Control:
		return nil
	case post.Kind.IsAccountEvent():
		e.copyFields(root, post)
		return e.readAccount(root, post)
	case e.layout.editEvent.hold(root) && e.layout.anyText.in(root) == nil:
		skipped := post.Kind == NotAPost
		post.Kind = NotAPost
		if err := e.readEditEvent(root, post); !skipped {
			return err
		}
		return nil
	}

	var idErr error
	if !e.options.IDFromKey {
		idErr = e.readID(root, post)
	}
	if err := e.readHistory(root, post); err != nil {
		return err
	}
	switch post.Kind {
	case NotAPost:
		return nil
	case Deleted:
		return idErr
	}
	e.readAuthor(root, post)
	e.copyFields(root, post)
	post.Languages = e.layout.language.scalars(root)
	// A missing text says more about a wrong preset than a missing id does.
	return cmp.Or(e.readText(root, post), idErr, e.readPrevious(root, post), e.readClarification(root, post))
}

func (l *layout) kindOf(root *value) Kind {
	for _, k := range l.kinds {
		// A post may carry errors too, as about an include that X could not find.
		if k.when.hold(root) && (k.kind != Control || l.anyText.in(root) == nil) {
			return k.kind
		}
	}
	return New
}

func (e *Extractor) copyFields(root *value, post *Post) {
	for _, r := range e.copied {
		if found := r.copied(root); found != "" {
			if post.Fields == nil {
				post.Fields = map[string]json.RawMessage{}
			}
			post.Fields[r.String()] = json.RawMessage(strings.ToValidUTF8(found, "\ufffd"))
		}
	}
}

func (e *Extractor) readText(root *value, post *Post) error {
	l := e.layout
	var parts []string
	var absent path
	present, reshaped := false, len(l.text) > 1
	for _, field := range l.text {
		found := field.path.from(root, root)
		if found == nil && !field.optional && absent == nil {
			absent = field.path
		}
		for _, one := range found {
			part, intact, err := field.read(one)
			if err != nil {
				return err
			}
			if part != "" {
				parts = append(parts, part)
			}
			post.Rebuilt = post.Rebuilt || !intact
		}
		present, reshaped = present || found != nil, reshaped || field.convert != nil || len(found) > 1
	}
	switch {
	case !present && l.clarification.in(root) != nil:
		return nil
	case absent != nil:
		return absent.missing(root)
	case !present:
		return l.anyText.missing(root)
	}
	post.Text = strings.Join(parts, "\n\n")
	if l.mainText != nil {
		sent, _ := l.mainText.in(root).text()
		reshaped = sent != post.Text
	}
	post.Rebuilt = post.Rebuilt || reshaped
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
	switch err := json.Unmarshal([]byte(found.raw), &post.Clarification); {
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return fmt.Errorf("clarification.%s cannot be a JSON %s", mistyped.Field, mistyped.Value)
	case err != nil:
		return errors.New(`"clarification" must be an object`)
	}
	return nil
}
