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
	// MainText is the field that readers take offsets to index. If it is set, the
	// post counts as rebuilt only when its text differs from this field.
	MainText string
	ID       string
	// IDAliases maps an object to the others that name a post with the same fields.
	// A path of ID that leads into the one is tried in the others too, even in a user's own ID.
	IDAliases map[string]string
	// OtherIDs name a record that lacks ID. The first whose rule holds is taken.
	OtherIDs []OtherID
	// IDOptional lets a record with no id be named by its source.
	IDOptional bool
	// KeyID is where the id lies in a key that is JSON or Avro.
	KeyID string
	// Author has the notation of ID. NoAuthor is what a platform writes there for nobody.
	Author, NoAuthor string
	// EditHistory is the ids of all the post's versions, oldest first.
	EditHistory string
	// VersionID is the record's own entry in EditHistory. If it is set, the history counts only where that is the post's id.
	VersionID                             string
	Language, PreviousText, Clarification string

	// KeepAlives are whole values, less the white space around them.
	KeepAlives []string
	// The rules are tried in this order, so a deleted like is skipped.
	ControlWhen                                                []string
	AccountRemovedWhen, AccountHiddenWhen, AccountRestoredWhen []string
	SkipWhen, DeletedWhen, EditedWhen                          []string
	// TakenDownWhen finds more deletions. A user's own DeletedWhen leaves it in place.
	TakenDownWhen []string
	// EditEventWhen finds the events that list a post's versions and have no text. No setting replaces it.
	EditEventWhen []string
	// AccountStates are the states that an account has beside its main one. The first whose rule holds is taken.
	AccountStates []AccountState
}

// AccountState is a state that begins and ends on its own, and the rule for the events about it.
// Its events have an id of their own, so that the end of another state does not replace them.
type AccountState struct{ When, Name string }

// OtherID is an id, and the rule for the records that it names.
type OtherID struct{ When, ID string }

// With gives the shape with the parts that the user has set put in.
func (s Shape) With(own Shape) Shape {
	replace := func(list *[]string, with []string) {
		if len(with) > 0 {
			*list = with
		}
	}
	if len(own.Text) > 0 {
		s.Text, s.MainText = own.Text, ""
	}
	if own.ID != "" {
		s.ID, s.OtherIDs, s.IDOptional = own.ID, nil, false
	}
	if own.EditHistory != "" {
		s.EditHistory, s.VersionID = own.EditHistory, ""
	}
	replace(&s.AccountRemovedWhen, own.AccountRemovedWhen)
	replace(&s.AccountHiddenWhen, own.AccountHiddenWhen)
	replace(&s.AccountRestoredWhen, own.AccountRestoredWhen)
	replace(&s.SkipWhen, own.SkipWhen)
	replace(&s.DeletedWhen, own.DeletedWhen)
	replace(&s.EditedWhen, own.EditedWhen)
	s.KeyID, s.Language, s.PreviousText = cmp.Or(own.KeyID, s.KeyID), cmp.Or(own.Language, s.Language), cmp.Or(own.PreviousText, s.PreviousText)
	s.Author = cmp.Or(own.Author, s.Author)
	return s
}

// layout is a Shape, parsed.
type layout struct {
	text []textField
	// anyText is the routes of all of text.
	anyText                           path
	previous                          textField
	id, keyID, author                 idTemplate
	otherIDs                          []otherID
	accountStates                     []accountState
	mainText, language, clarification path
	editHistory, versionID            path
	editEvent                         rules
	// keyedByVersion says that a post's id is its entry in the edit history.
	keyedByVersion bool
	// kinds are in the order in which they are tried.
	kinds []kindRules
}

type otherID struct {
	when rules
	id   idTemplate
}

type accountState struct {
	when rules
	name string
}

type kindRules struct {
	kind Kind
	when rules
}

// parse names each fault by its setting.
func (s Shape) parse() (*layout, error) {
	accountRules := slices.Concat(s.AccountRemovedWhen, s.AccountHiddenWhen, s.AccountRestoredWhen)
	switch lists := slices.Concat(s.Text, s.SkipWhen, s.DeletedWhen, s.EditedWhen, accountRules); {
	case s.Plain && (len(lists) > 0 || s.ID+s.Author+s.EditHistory+s.Language+s.PreviousText != ""):
		return nil, errors.New("plain text has no fields, so it takes no input_ setting but input_key_id")
	case len(accountRules) > 0 && s.Author == "":
		return nil, errors.New("setting input_author: it is needed with rules for account events, to say whose account it is")
	}

	var faults []error
	l := &layout{
		id:            parsed(&faults, parseIDTemplate, s.ID, "input_id"),
		keyID:         parsed(&faults, parseIDTemplate, s.KeyID, "input_key_id"),
		author:        parsed(&faults, parseIDTemplate, s.Author, "input_author"),
		previous:      parsed(&faults, parseTextField, s.PreviousText, "input_previous_text"),
		editHistory:   parsed(&faults, parsePath, s.EditHistory, "input_edit_history"),
		versionID:     parsed(&faults, parsePath, s.VersionID, "preset"),
		editEvent:     parsed(&faults, parseRules, s.EditEventWhen, "preset"),
		language:      parsed(&faults, parsePath, s.Language, "input_language"),
		mainText:      parsed(&faults, parsePath, s.MainText, "preset"),
		clarification: parsed(&faults, parsePath, s.Clarification, "preset"),
		kinds: []kindRules{
			{Control, parsed(&faults, parseRules, s.ControlWhen, "preset")},
			{AccountRemoved, parsed(&faults, parseRules, s.AccountRemovedWhen, "input_account_removed_when")},
			{AccountHidden, parsed(&faults, parseRules, s.AccountHiddenWhen, "input_account_hidden_when")},
			{AccountRestored, parsed(&faults, parseRules, s.AccountRestoredWhen, "input_account_restored_when")},
			{NotAPost, parsed(&faults, parseRules, s.SkipWhen, "input_skip_when")},
			{Deleted, parsed(&faults, parseRules, s.DeletedWhen, "input_deleted_when")},
			{Deleted, parsed(&faults, parseRules, s.TakenDownWhen, "preset")},
			{Edited, parsed(&faults, parseRules, s.EditedWhen, "input_edited_when")},
		},
	}
	l.keyedByVersion = l.versionID != nil && l.id.firstChoice(s.IDAliases) == l.versionID[0].String()
	for i, p := range l.id.paths {
		l.id.paths[i] = parsed(&faults, p.withAliases, s.IDAliases, "preset")
	}
	for _, spec := range s.Text {
		field := parsed(&faults, parseTextField, spec, "input_text")
		l.text, l.anyText = append(l.text, field), append(l.anyText, field.path...)
	}
	for _, other := range s.OtherIDs {
		when := parsed(&faults, parseRules, []string{other.When}, "preset")
		l.otherIDs = append(l.otherIDs, otherID{when, parsed(&faults, parseIDTemplate, other.ID, "preset")})
	}
	for _, state := range s.AccountStates {
		l.accountStates = append(l.accountStates, accountState{parsed(&faults, parseRules, []string{state.When}, "preset"), state.Name})
	}
	return l, errors.Join(faults...)
}

func parsed[Spec, Parsed any](faults *[]error, parse func(Spec) (Parsed, error), spec Spec, setting string) Parsed {
	result, err := parse(spec)
	if err != nil {
		*faults = append(*faults, fmt.Errorf("setting %s: %w", setting, err))
	}
	return result
}

// Paths lists the dotted paths where text may lie, and all the others that the extractor reads.
func (e *Extractor) Paths() (text, others []string) {
	l := e.layout
	read := slices.Concat(l.previous.path, l.language, l.editHistory, l.versionID, l.editEvent.paths(), slices.Concat(l.id.paths...), slices.Concat(l.author.paths...), e.copied)
	for _, other := range l.otherIDs {
		read = slices.Concat(read, other.when.paths(), slices.Concat(other.id.paths...))
	}
	for _, k := range l.kinds {
		read = append(read, k.when.paths()...)
	}
	return l.anyText.names(), read.names()
}
