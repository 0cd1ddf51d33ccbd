package comparison

import (
	"slices"
	"sort"
	"strings"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/suasion/suasion/pipeline/record"
)

const (
	listLength = 30
	// keptLength leaves posts in reserve, to move up when others are deleted.
	keptLength = 10 * listLength
	// The filter takes 16 MiB. With ten million entries, it wrongly bars one post in about 200.
	filterBits, filterHashes = 1 << 27, 7
)

// The prefixes of the filter's keys.
const deletedID, editedID, goneAuthor = "d", "e", "a"

// A post is on one of these lists at most.
const (
	entering = iota
	leaving
	others
)

// List holds posts, the most changed first.
type List struct {
	Title string
	Posts []*Post
}

// shortlist keeps the most changed posts that still stand.
type shortlist struct {
	kept [others + 1][]*Post
	// barred remembers deletions, since one in another partition may be read before its
	// post. A false positive only leaves a post off a list.
	barred *bloom.BloomFilter
}

func newShortlist() *shortlist { return &shortlist{barred: bloom.New(filterBits, filterHashes)} }

// offer keeps the post if it is among the most changed. withdraw must have seen its record.
func (s *shortlist) offer(p *Post) {
	list := &s.kept[others]
	if p.flagged[B] && !p.flagged[A] {
		list = &s.kept[entering]
	} else if p.flagged[A] && !p.flagged[B] {
		list = &s.kept[leaving]
	}
	at := sort.Search(len(*list), func(i int) bool { return (*list)[i].size < p.size })
	// Copies of one text, as from a spammer, would fill a list.
	isCopy := func(other *Post) bool { return other.Text == p.Text }
	if at == keptLength || s.bars(p) || slices.ContainsFunc(*list, isCopy) {
		return
	}
	// These may be slices of a far larger record.
	p.ID, p.Text, p.author = strings.Clone(p.ID), strings.Clone(p.Text), strings.Clone(p.author)
	if *list = slices.Insert(*list, at, p); len(*list) > keptLength {
		*list = slices.Delete(*list, keptLength, len(*list))
	}
}

func (s *shortlist) bars(p *Post) bool {
	return s.barred.TestString(deletedID+p.ID) ||
		!p.isEdit && s.barred.TestString(editedID+p.ID) ||
		p.author != "" && s.barred.TestString(goneAuthor+p.author)
}

// withdraw takes off the lists whatever a record deletes, hides or supersedes.
func (s *shortlist) withdraw(r record.Result) {
	for _, id := range r.Replaced {
		s.barred.AddString(deletedID + id)
		s.drop(func(p *Post) bool { return p.ID == id })
	}
	switch {
	case r.Cause == record.AccountRemoved, r.Cause == record.AccountHidden:
		s.barred.AddString(goneAuthor + r.Author)
		s.drop(func(p *Post) bool { return p.author == r.Author })
	case r.Outcome == record.Deleted:
		s.barred.AddString(deletedID + r.ID)
		s.drop(func(p *Post) bool { return p.ID == r.ID })
	case r.Cause != record.NotAPost && r.Cause != record.ControlFrame:
		if isEdit(r) {
			s.barred.AddString(editedID + r.ID)
		}
		s.drop(func(p *Post) bool { return p.ID == r.ID && isLater(r.Record.Source, p.source) })
	}
}

func (s *shortlist) drop(withdrawn func(*Post) bool) {
	for i := range s.kept {
		s.kept[i] = slices.DeleteFunc(s.kept[i], withdrawn)
	}
}

func isLater(a, b record.Source) bool {
	if a.Topic == b.Topic && a.Partition == b.Partition {
		return a.Offset > b.Offset
	}
	return !a.Timestamp.Before(b.Timestamp)
}

// lists leaves out those that are empty.
func (s *shortlist) lists() (lists []List) {
	titles := [...]string{entering: "Flagged only by B", leaving: "Flagged only by A", others: "Largest changes"}
	if len(s.kept[entering])+len(s.kept[leaving]) > 0 {
		titles[others] = "Largest other changes"
	}
	for i, posts := range s.kept {
		if len(posts) > 0 {
			lists = append(lists, List{titles[i], slices.Clone(posts[:min(len(posts), listLength)])})
		}
	}
	return lists
}
