package pipeline

import (
	"context"

	"github.com/suasion/suasion/pipeline/internal/extract"
	"github.com/suasion/suasion/pipeline/record"
)

// Subject says which ids a record is about. The zero value is a record that changes none.
type Subject struct {
	// Version is the id of the post that the record creates or edits, or of its account event.
	Version string
	// Deleted holds the ids that it deletes.
	Deleted []string
	// Account is the id that events about the post's author have, if the record names one.
	Account string
	// AccountEvent says that Version is the id of an account, and RemovesAccount that it is gone.
	AccountEvent, RemovesAccount bool
}

// Subject only extracts, so it costs a small part of what scoring does. A text
// over the limit is still a version of its post, but an unreadable record is
// not. Subject fails only with record.ErrUnavailable.
func (p *Pipeline) Subject(ctx context.Context, r record.Record) (Subject, error) {
	in, err := p.extract(ctx, p.records, r)
	if err != nil || in.fault != nil && extract.CauseOf(in.fault) != record.TooLarge {
		return Subject{}, err
	}
	switch post := in.post; {
	case post.Kind.IsAccountEvent():
		return Subject{Version: post.ID, AccountEvent: true, RemovesAccount: post.Kind == extract.AccountRemoved}, nil
	case post.Kind == extract.Deleted:
		return Subject{Deleted: append(post.Replaced, post.ID)}, nil
	case post.Kind == extract.Edited, in.fault != nil, post.Text != "", post.Clarification != nil:
		subject := Subject{Version: post.ID, Deleted: post.Replaced}
		if post.Author != "" {
			subject.Account = extract.AccountID(post.Author)
		}
		return subject, nil
	}
	return Subject{}, nil
}
