// Package extract finds the post in a record. A new preset is an entry in presets.go.
package extract

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/record"
)

// Options say how records are laid out, and how much input is too much.
type Options struct {
	Shape Shape
	// Schemas is nil without a registry.
	Schemas        record.Schemas
	IDFromKey      bool
	MaxRecordBytes int
	MaxTextBytes   int
	// IDOptional is Shape.IDOptional for any shape.
	IDOptional bool
	// CopyFields holds the dotted paths of fields to pass on.
	CopyFields []string
}

var errOverLimit = errors.New("over the limit")

// CauseOf classes an error of Extract.
func CauseOf(err error) record.Cause {
	if errors.Is(err, errOverLimit) {
		return record.TooLarge
	}
	return record.Unreadable
}

// Kind is what a record does.
type Kind int

// The kinds. Only New and Edited come with content.
const (
	New Kind = iota
	Edited
	Deleted
	NotAPost
	// Control is a stream's word about itself, such as an error or a keep-alive.
	Control
	AccountRemoved
	AccountHidden
	AccountRestored
)

// IsAccountEvent says that the record is about all of an author's posts.
func (k Kind) IsAccountEvent() bool { return k >= AccountRemoved }

// Post is what a record says, not yet normalised.
type Post struct {
	ID   string
	Kind Kind
	// Author is empty if the record does not name one.
	Author string
	// Replaced holds the ids of other versions of the post, whose results no longer stand.
	Replaced []string
	Text     string
	// Rebuilt says that Text may differ from any one field of the record.
	Rebuilt bool
	// Previous is the text before an edit, if the record has it.
	Previous      *string
	Clarification *task.Clarification
	// Languages holds the tags that the record claims.
	Languages []string
	// Fields holds those of Options.CopyFields that the record has, by path.
	Fields map[string]json.RawMessage
}

// Extractor reads records of one shape. It is safe for concurrent use.
type Extractor struct {
	options Options
	layout  *layout
	// copied is Options.CopyFields, parsed.
	copied path
}

// NewExtractor fails on a shape whose notation is wrong.
func NewExtractor(options Options) (*Extractor, error) {
	l, err := options.Shape.parse()
	e, faults := &Extractor{options: options, layout: l}, []error{err}
	for _, dotted := range options.CopyFields {
		e.copied = append(e.copied, parsed(&faults, parseRoute, dotted, "copy_fields"))
	}
	return e, errors.Join(faults...)
}

// Extract reads a record. The post has an ID even with an error, and an error
// never quotes the text.
func (e *Extractor) Extract(ctx context.Context, r record.Record) (Post, error) {
	post := Post{ID: fallbackID(r.Source)}
	if r.Unread != nil && r.Unread.Bytes > 0 {
		return post, fmt.Errorf("the record is %w: %s", errOverLimit, r.Fault)
	} else if r.Unread != nil {
		return post, errors.New(r.Fault)
	}
	var keyErr, err error
	if e.options.IDFromKey || r.Value == nil {
		keyErr = e.readKeyID(ctx, r, &post)
	}
	switch {
	case r.Fault != "":
		err = errors.New(r.Fault)
	case r.Value == nil:
		post.Kind = Deleted
	case len(r.Value) > e.options.MaxRecordBytes:
		err = fmt.Errorf("the record is %w of %d bytes (max_record_bytes)", errOverLimit, e.options.MaxRecordBytes)
	case e.isKeepAlive(r.Value):
		post.Kind = Control
	case e.options.Shape.Plain:
		// As encoding/json does it: one replacement character for each bad byte.
		post.Text, post.Rebuilt = string(bytes.Runes(r.Value)), !utf8.Valid(r.Value)
	default:
		err = e.readValue(ctx, r, &post)
	}
	// Only what is about one post needs a key that names it.
	if keyErr != nil && post.Kind != Control && !post.Kind.IsAccountEvent() {
		err = keyErr
	}
	size := len(post.Text) + post.Clarification.Bytes()
	if post.Previous != nil {
		size = max(size, len(*post.Previous))
	}
	if err == nil && size > e.options.MaxTextBytes {
		err = fmt.Errorf("the text has %d bytes, %w of %d (max_text_bytes)", size, errOverLimit, e.options.MaxTextBytes)
	}
	if err != nil {
		return Post{ID: post.ID}, err
	}
	return post, nil
}

func (e *Extractor) isKeepAlive(content []byte) bool {
	content = bytes.TrimSpace(content)
	return slices.ContainsFunc(e.options.Shape.KeepAlives, func(known string) bool { return known == string(content) })
}
