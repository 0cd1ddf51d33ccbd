package extract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/suasion/suasion/pipeline/record"
)

const (
	maxIDBytes = 1024
	// maxVersions bounds the tombstones of one record. X allows a post six versions.
	maxVersions = 100
)

// accountIDPrefix starts the id of an account event. No post may have such an id,
// so that compaction never replaces the event with a post's message.
const accountIDPrefix = "suasion-author:"

// AccountID is the id of an author's account events.
func AccountID(author string) string { return accountIDPrefix + author }

func checkID(id string) error {
	switch {
	case len(id) > maxIDBytes:
		return fmt.Errorf("the id is %w of %d bytes", errOverLimit, maxIDBytes)
	case strings.HasPrefix(id, accountIDPrefix):
		return fmt.Errorf("the id starts with %q, which is reserved for account events", accountIDPrefix)
	}
	return nil
}

func fallbackID(source record.Source) string {
	if source.Topic == "" {
		return strconv.FormatInt(source.Offset, 10)
	}
	return source.Place()
}

// readKeyID takes the post's id from the record's key.
func (e *Extractor) readKeyID(ctx context.Context, r record.Record, post *Post) error {
	if e.options.Shape.KeyID == "" {
		if len(r.Key) == 0 || len(r.Key) > maxIDBytes || !utf8.Valid(r.Key) {
			return fmt.Errorf("the key must name the post, in 1 to %d bytes of UTF-8", maxIDBytes)
		}
		post.ID = string(r.Key)
		return checkID(post.ID)
	}
	root, err := e.decode(ctx, r, r.Key, "key")
	if err != nil {
		return fmt.Errorf("in the key: %w", err)
	}
	id, err := e.layout.keyID.require(root)
	if err != nil {
		return fmt.Errorf("in the key: %w", err)
	}
	post.ID = id
	return nil
}

func (e *Extractor) readID(root *value, post *Post) error {
	id, absent, err := e.layout.id.read(root)
	for _, other := range e.layout.otherIDs {
		if absent != nil && other.when.hold(root) {
			id, absent, err = other.id.read(root)
			break
		}
	}
	// A deletion under a made-up id would delete nothing.
	if absent != nil && (!e.options.Shape.IDOptional && !e.options.IDOptional || post.Kind == Deleted) {
		return absent.missing(root)
	}
	if id != "" {
		post.ID = id
	}
	return err
}

// readAuthor never fails, since a post can be scored without one.
func (e *Extractor) readAuthor(root *value, post *Post) {
	if author, _, _ := e.layout.author.read(root); author != e.options.Shape.NoAuthor {
		post.Author = author
	}
}

func (e *Extractor) readAccount(root *value, post *Post) (err error) {
	if post.Author, err = e.layout.author.require(root); err != nil {
		return err
	}
	post.ID = AccountID(post.Author)
	for _, state := range e.layout.accountStates {
		if state.when.hold(root) {
			post.ID += "/" + state.name
			break
		}
	}
	return nil
}

var errVersionsUnnamed = errors.New("the edit's earlier versions cannot be deleted, since input_id does not give the ids in its edit history; " +
	"input_skip_when can skip such events")

// readEditEvent finds the versions that an edit event deletes, and fails if the post's id cannot name them.
func (e *Extractor) readEditEvent(root *value, post *Post) error {
	l := e.layout
	versions := l.editHistory.scalars(root)
	switch {
	case versions == nil:
		return l.editHistory.missing(root)
	case e.options.IDFromKey:
		return e.readHistory(root, post)
	case l.keyedByVersion:
		id, _ := l.versionID.in(root).scalar()
		if !slices.Contains(versions, id) {
			return fmt.Errorf("the edit history must hold the id in %s", l.versionID)
		}
		post.ID = id
		return e.readHistory(root, post)
	}
	switch err := e.readID(root, post); {
	case err == nil && l.versionID == nil && slices.Contains(versions, post.ID):
		// The user's own input_edit_history lists the ids that key the results.
		return e.readHistory(root, post)
	case err == nil && post.ID == versions[0]:
		// Results under the first version's id are overwritten by the edited post.
		return nil
	}
	return errVersionsUnnamed
}

// readHistory finds the versions that a later one has replaced. The record itself may be one of them.
func (e *Extractor) readHistory(root *value, post *Post) error {
	versions := e.layout.editHistory.scalars(root)
	// A list without the post's own id is of other ids than those that key the results.
	if len(versions) < 2 || !slices.Contains(versions, post.ID) {
		return nil
	}
	// Results may be keyed by the first version's id, and an edit must not delete them.
	if own := e.layout.versionID; own != nil && !slices.Contains(own.scalars(root), post.ID) {
		return nil
	}
	if len(versions) > maxVersions {
		return fmt.Errorf("the edit history is %w of %d ids", errOverLimit, maxVersions)
	}
	latest := versions[len(versions)-1]
	for _, id := range versions {
		if err := checkID(id); err != nil {
			return err
		}
		if id != "" && id != latest && id != post.ID && !slices.Contains(post.Replaced, id) {
			post.Replaced = append(post.Replaced, id)
		}
	}
	if post.ID != latest {
		post.Kind = Deleted
	}
	return nil
}
