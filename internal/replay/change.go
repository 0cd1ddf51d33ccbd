package replay

import (
	"context"
	"slices"

	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

// change is what an input record does, or the one in a dead letter.
type change struct {
	pipeline.Subject
	source record.Source
}

func (g *guard) changeOf(ctx context.Context, r record.Record) (change, error) {
	if r.Source.Topic == g.letters {
		var unusable error
		if r, unusable = producer.Original(r); unusable != nil {
			return change{}, nil
		}
	}
	subject, err := g.Pipeline.Subject(ctx, r)
	return change{subject, r.Source}, err
}

func (c change) ids() []string {
	if c.Version == "" {
		return c.Deleted
	}
	return append([]string{c.Version}, c.Deleted...)
}

func (c change) supersededIn(l *ledger) bool {
	v := versionOf(c.source)
	if c.Version != "" {
		return l.supersedes(keyOf(c.Version), v, c.RemovesAccount) || c.authorRemovedIn(l)
	}
	stands := func(id string) bool { return !l.supersedes(keyOf(id), v, true) }
	return len(c.Deleted) > 0 && !slices.ContainsFunc(c.Deleted, stands)
}

func (c change) authorRemovedIn(l *ledger) bool {
	return c.Account != "" && l.removedAfter(keyOf(c.Account), versionOf(c.source))
}
