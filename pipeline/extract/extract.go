// Package extract finds the post in a record.
package extract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/record"
)

const maxIDBytes = 1024

// Options say where the id is, and how much input is too much.
type Options struct {
	IDFromKey      bool
	MaxRecordBytes int
	MaxTextBytes   int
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

// Post is what a record says, not yet normalised.
type Post struct {
	ID            string
	Text          string
	Clarification *task.Clarification
	// Fields holds those of Options.CopyFields that the record has, by path.
	Fields map[string]json.RawMessage
	// Edited marks a new version of an earlier post, and Deleted its removal.
	Edited, Deleted bool
}

// Extract reads a record. The post has an ID even with an error, and an error
// never quotes the text.
func Extract(r record.Record, options Options) (Post, error) {
	post := Post{ID: fallbackID(r.Source)}
	keyIsID := options.IDFromKey || r.Value == nil
	if keyIsID {
		if len(r.Key) == 0 || len(r.Key) > maxIDBytes || !utf8.Valid(r.Key) {
			return post, fmt.Errorf("the key must name the post, in 1 to %d bytes of UTF-8", maxIDBytes)
		}
		post.ID = string(r.Key)
	}
	if r.Value == nil {
		post.Deleted = true
		return post, nil
	}
	if len(r.Value) > options.MaxRecordBytes {
		return post, fmt.Errorf("the record is %w of %d bytes (max_record_bytes)", errOverLimit, options.MaxRecordBytes)
	}

	fields, err := parseObject(bytes.TrimPrefix(r.Value, []byte("\ufeff")))
	if err != nil {
		return post, err
	}
	if !keyIsID {
		if err := readID(fields["id"], &post.ID); err != nil {
			return post, err
		}
	}
	if err := post.read(fields); err != nil {
		return post, err
	}
	if size := len(post.Text) + post.Clarification.Bytes(); size > options.MaxTextBytes {
		return post, fmt.Errorf("the text has %d bytes, %w of %d (max_text_bytes)", size, errOverLimit, options.MaxTextBytes)
	}
	post.Fields = fields.pick(options.CopyFields)
	return post, nil
}

func fallbackID(source record.Source) string {
	if source.Topic == "" {
		return strconv.FormatInt(source.Offset, 10)
	}
	return fmt.Sprintf("%s/%d/%d", source.Topic, source.Partition, source.Offset)
}

// readID leaves id alone when the field is missing, null or empty.
func readID(raw json.RawMessage, id *string) error {
	var value string
	if len(raw) > 0 && json.Unmarshal(raw, &value) != nil {
		var digits json.Number
		if json.Unmarshal(raw, &digits) != nil {
			return errors.New(`"id" must be a string or a number`)
		}
		value = digits.String()
	}
	if len(value) > maxIDBytes {
		return fmt.Errorf(`"id" is %w of %d bytes`, errOverLimit, maxIDBytes)
	}
	if value != "" {
		*id = value
	}
	return nil
}

func (p *Post) read(fields object) error {
	if fields["text"] == nil && fields["clarification"] == nil {
		return fmt.Errorf(`the record has no "text" or "clarification"; its fields are %s`, fields.names())
	}
	p.Edited = fields.has("previous_text")
	if fields.has("text") && json.Unmarshal(fields["text"], &p.Text) != nil {
		return errors.New(`"text" must be a string`)
	}
	if !fields.has("clarification") {
		return nil
	}
	var mistyped *json.UnmarshalTypeError
	switch err := json.Unmarshal(fields["clarification"], &p.Clarification); {
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return fmt.Errorf("clarification.%s cannot be a JSON %s", mistyped.Field, mistyped.Value)
	case err != nil:
		return errors.New(`"clarification" must be an object`)
	}
	return nil
}
