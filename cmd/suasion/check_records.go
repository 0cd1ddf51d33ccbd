package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/suasion/suasion/pipeline/extract"
	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/record"
)

const (
	// recordsToTry is enough to meet a post in a stream that is mostly likes.
	recordsToTry  = 100
	shownByFate   = 3
	registryLimit = 10 * time.Second
)

// fate is what would become of a record.
type fate int

const (
	isPost fate = iota
	deletes
	isSkipped
	fails
)

// checkRecords fails only if the settings cannot be right, since any stream has a bad record now and then.
func checkRecords(ctx context.Context, list *checklist, topic string, records []record.Record, err error, p preview) {
	ctx, cancel := context.WithTimeout(ctx, registryLimit)
	defer cancel()
	var findings []string
	var counts [fails + 1]int
	for _, r := range records {
		f, finding := p.describe(ctx, r)
		if counts[f]++; counts[f] <= shownByFate {
			findings = append(findings, fmt.Sprintf("%d/%d: %s", r.Source.Partition, r.Source.Offset, finding))
		}
	}
	detail := fmt.Sprintf("of the latest %d, %d are posts, %d are deletions, %d would be skipped and %d would fail",
		len(records), counts[isPost], counts[deletes], counts[isSkipped], counts[fails])
	switch {
	case len(records) == 0:
		detail = "there are none yet"
	case err == nil && counts[isPost] == 0 && (counts[fails] > 0 || counts[isSkipped] == recordsToTry):
		err = errors.New(detail)
	}
	list.passed("records of "+topic, detail, err)
	for _, finding := range findings {
		list.note("          %s", finding)
	}
}

type preview struct {
	extractor   *extract.Extractor
	anyLanguage bool
}

// describe quotes what came from the record, so that it cannot drive the terminal.
func (p preview) describe(ctx context.Context, r record.Record) (fate, string) {
	extracted, err := p.extractor.Extract(ctx, r)
	var post *task.Post
	if err == nil {
		post, err = task.NewPost(extracted.Text, extracted.Clarification)
	}
	switch {
	case err != nil:
		return fails, "would fail: " + err.Error()
	case extracted.Kind == extract.NotAPost:
		return isSkipped, "not a post"
	case extracted.Kind == extract.Deleted:
		return deletes, fmt.Sprintf("deletes id %.80q", extracted.ID)
	case !p.anyLanguage && post.IsForeign(extracted.Languages):
		return isSkipped, fmt.Sprintf("id %.80q is in another language", extracted.ID)
	case extracted.Text == "" && extracted.Clarification != nil:
		return isPost, fmt.Sprintf("id %.80q, clarification %.60q", extracted.ID, extracted.Clarification.Sentence)
	case len(post.Text.Words) == 0:
		return isSkipped, fmt.Sprintf("id %.80q has no text", extracted.ID)
	}
	return isPost, fmt.Sprintf("id %.80q, text %.60q", extracted.ID, extracted.Text)
}
