package pipeline

import (
	"cmp"
	"errors"
	"strings"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/pipeline/internal/extract"
	"github.com/suasion/suasion/pipeline/record"
)

// Plain is the preset for records whose value is the text itself.
const Plain = extract.Plain

// Presets lists the values of Input.Preset.
func Presets() []string { return extract.PresetNames() }

// Input says where a post lies in a record. The zero value reads Suasion's own
// JSON, such as {"id": "p1", "text": "..."}. docs/inputs.md gives the notation.
type Input struct {
	// Preset is one of Presets. Each of the fields after it replaces the preset's own, if it is set.
	Preset string
	// Text lists the fields to join.
	Text []string
	// ID, Language and PreviousText are fields of the value. KeyID is one of a key that is JSON or Avro.
	ID, Language, PreviousText, KeyID string
	// Author is the field that names the author. EditHistory lists the ids of all the post's versions, oldest first.
	Author, EditHistory string
	// These rules find the records that are not posts, the deletions and the edits.
	SkipWhen, DeletedWhen, EditedWhen []string
	// These rules find the events that concern all of an author's posts. They need Author.
	AccountRemovedWhen, AccountHiddenWhen, AccountRestoredWhen []string

	// IDFromKey takes a post's id from the record's key.
	IDFromKey bool
	// IDOptional names a post that has no id by its source, whatever the shape. It is for drafts.
	IDOptional bool
	// CopyFields holds the dotted paths of fields to copy to each message.
	CopyFields []string
	// A larger record or text fails. The defaults are 2 MiB and 256 KiB.
	MaxRecordBytes, MaxTextBytes int
	// Schemas decodes Avro. If it is nil, an Avro record fails.
	Schemas record.Schemas
}

// Fields lists the dotted paths where text may lie, and all the others that are read, such as a table's columns.
func (in Input) Fields() (text, others []string, err error) {
	extractor, err := in.extractor()
	if err != nil {
		return nil, nil, err
	}
	text, others = extractor.Paths()
	return text, others, nil
}

func (in Input) extractor() (*extract.Extractor, error) {
	var faults config.Faults
	preset, known := extract.Presets[in.Preset]
	faults.Require(known, "preset", in.Preset, "among "+strings.Join(Presets(), ", "))
	faults.Require(in.MaxRecordBytes >= 0, "max_record_bytes", in.MaxRecordBytes, "positive")
	faults.Require(in.MaxTextBytes >= 0, "max_text_bytes", in.MaxTextBytes, "positive")
	extractor, err := extract.NewExtractor(extract.Options{
		Shape: preset.With(extract.Shape{
			Text: in.Text, ID: in.ID, KeyID: in.KeyID, Language: in.Language, PreviousText: in.PreviousText,
			SkipWhen: in.SkipWhen, DeletedWhen: in.DeletedWhen, EditedWhen: in.EditedWhen, Author: in.Author, EditHistory: in.EditHistory,
			AccountRemovedWhen: in.AccountRemovedWhen, AccountHiddenWhen: in.AccountHiddenWhen, AccountRestoredWhen: in.AccountRestoredWhen,
		}),
		Schemas: in.Schemas, IDFromKey: in.IDFromKey, IDOptional: in.IDOptional, CopyFields: in.CopyFields,
		MaxRecordBytes: cmp.Or(in.MaxRecordBytes, config.DefaultMaxRecordBytes),
		MaxTextBytes:   cmp.Or(in.MaxTextBytes, config.DefaultMaxTextBytes),
	})
	return extractor, errors.Join(append(faults, err)...)
}
