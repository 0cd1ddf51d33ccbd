package consumer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/suasion/suasion/cluster"
)

// groupTimeout is short because a stop waits for the last commit.
const groupTimeout = 5 * time.Second

// commit is a group's stored offset, with the note that Kafka keeps beside it.
type commit struct {
	offset int64
	note   string
}

// author is who commits. Kafka accepts an outsider only while the group has no members.
type author struct {
	generation int
	memberID   string
}

var outsider = author{generation: -1}

func readingGroup(group string) string { return fmt.Sprintf("reading the offsets of group %q", group) }

// fetchCommits gives all of a group's offsets, without joining it.
func fetchCommits(ctx context.Context, c *cluster.Cluster, group string) (map[partition]commit, error) {
	ctx, cancel := context.WithTimeout(ctx, groupTimeout)
	defer cancel()
	answer, err := c.Client().OffsetFetch(ctx, &kafka.OffsetFetchRequest{GroupID: group})
	if err != nil {
		return nil, err
	}
	// Apache Kafka gives an unknown group no offsets, and the embedded broker an error.
	if answer.Error != nil && !errors.Is(answer.Error, kafka.GroupIdNotFound) {
		return nil, answer.Error
	}
	commits := map[partition]commit{}
	for topic, partitions := range answer.Topics {
		for _, p := range partitions {
			if p.Error != nil {
				return nil, p.Error
			}
			if p.CommittedOffset >= 0 {
				commits[partition{topic, p.Partition}] = commit{p.CommittedOffset, p.Metadata}
			}
		}
	}
	return commits, nil
}

// storeCommits goes through the pool, as kafka-go's Generation cannot send a note.
func storeCommits(ctx context.Context, c *cluster.Cluster, group string, by author, commits map[partition]commit) error {
	if len(commits) == 0 {
		return nil
	}
	request := kafka.OffsetCommitRequest{GroupID: group, GenerationID: by.generation, MemberID: by.memberID, Topics: map[string][]kafka.OffsetCommit{}}
	for p, stored := range commits {
		request.Topics[p.topic] = append(request.Topics[p.topic], kafka.OffsetCommit{Partition: p.id, Offset: stored.offset, Metadata: stored.note})
	}
	ctx, cancel := context.WithTimeout(ctx, groupTimeout)
	defer cancel()
	answer, err := c.Client().OffsetCommit(ctx, &request)
	if err != nil {
		return err
	}
	for _, partitions := range answer.Topics {
		for _, p := range partitions {
			if p.Error != nil {
				return p.Error
			}
		}
	}
	return nil
}
