package rig

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

var sentences = []string{
	"The morning train was late again, and nobody at the station could tell us why.",
	"Only a vile crook would close the market that this town has loved for years.",
	"She wrote a long letter to thank the glorious shining hero of the flood.",
	"We walked along the river and bought some fresh bread on the way home.",
	"They say that the old stone bridge should have been repaired last winter.",
}

// Poisons are words on which the toy bundle breaks: one gives NaN, and one fails its whole batch.
var Poisons = []string{"hemlock", "arsenic"}

// Text gives that many sentences of plain English.
func Text(count int) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = sentences[i%len(sentences)]
	}
	return strings.Join(parts, " ")
}

// Post is a record that the service scores, keyed by its id.
func Post(topic string, partition int, id, text string) *kgo.Record {
	value := fmt.Appendf(nil, `{"id": %q, "text": %q}`, id, text)
	return &kgo.Record{Topic: topic, Partition: int32(partition), Key: []byte(id), Value: value}
}

// Deletion is the record that deletes a post.
func Deletion(topic string, partition int, id string) *kgo.Record {
	return &kgo.Record{Topic: topic, Partition: int32(partition), Key: []byte(id)}
}

// Feed makes a seeded stream for one topic.
type Feed struct {
	topic      string
	partitions int
	random     *rand.Rand
	posts      int
}

// NewFeed starts a stream. All the records about one post go to one partition.
func NewFeed(topic string, partitions int, seed uint64) *Feed {
	return &Feed{topic: topic, partitions: partitions, random: rand.New(rand.NewPCG(seed, 0))}
}

// Posts gives new posts, dealt out to the partitions in turn.
func (f *Feed) Posts(count int) []*kgo.Record {
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = f.version(f.posts)
		f.posts++
	}
	return records
}

// Mixed gives, in a hundred records, about 79 new posts, 10 new versions and
// 10 deletions of recent posts, and one record that is cut short.
func (f *Feed) Mixed(count int) []*kgo.Record {
	const recent = 200
	records := make([]*kgo.Record, count)
	for i := range records {
		earlier := f.posts - 1 - f.random.IntN(recent)
		switch roll := f.random.IntN(100); {
		case roll < 10 && earlier >= 0:
			records[i] = f.version(earlier)
		case roll < 20 && earlier >= 0:
			records[i] = Deletion(f.topic, earlier%f.partitions, f.id(earlier))
		default:
			records[i] = f.Posts(1)[0]
			if roll == 99 {
				records[i].Value = records[i].Value[:len(records[i].Value)/2]
			}
		}
	}
	return records
}

// Heavy gives three new posts: one with a 900 KB field that compresses to little, a text
// just under the limit on tokens, and one that is over it.
func (f *Feed) Heavy() []*kgo.Record {
	padded := f.Posts(1)[0]
	padded.Value = fmt.Appendf(padded.Value[:len(padded.Value)-1], `, "raw": %q}`, strings.Repeat("x", 900_000))
	records := []*kgo.Record{padded}
	for _, text := range []string{strings.Repeat("the river town. ", 15_000), Text(1) + strings.Repeat("\na", 100_000)} {
		records = append(records, Post(f.topic, f.posts%f.partitions, f.id(f.posts), text))
		f.posts++
	}
	return records
}

func (f *Feed) id(post int) string { return fmt.Sprint(f.topic, "-", post) }

// version varies the length, so that batching reorders the records.
func (f *Feed) version(post int) *kgo.Record {
	return Post(f.topic, post%f.partitions, f.id(post), Text(1+f.random.IntN(3)))
}
