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
	version version
}

func (g *guard) changeOf(ctx context.Context, r record.Record) (change, error) {
	v := versionOf(r.Source)
	if r.Source.Topic == g.letters {
		original, unusable := producer.Original(r)
		if unusable != nil {
			return change{}, nil
		}
		r, v = original, versionOf(original.Source).quotedBy(r)
	}
	subject, err := g.Pipeline.Subject(ctx, r)
	return change{subject, v}, err
}

func (c change) ids() []string {
	if c.Version == "" {
		return c.Deleted
	}
	return append([]string{c.Version}, c.Deleted...)
}

func (c change) supersededIn(l *ledger) bool {
	if c.Version != "" {
		return l.supersedes(keyOf(c.Version), c.version, c.RemovesAccount) || c.authorRemovedIn(l)
	}
	stands := func(id string) bool { return !l.supersedes(keyOf(id), c.version, true) }
	return len(c.Deleted) > 0 && !slices.ContainsFunc(c.Deleted, stands)
}

func (c change) authorRemovedIn(l *ledger) bool {
	return c.Account != "" && l.removedAfter(keyOf(c.Account), c.version)
}
