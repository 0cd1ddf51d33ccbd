package consumer

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/suasion/suasion/internal/cluster"
)

// commit is a group's offset in one partition, with the metadata that Kafka keeps beside it.
type commit struct {
	offset   int64
	metadata string
}

func readingGroup(group string) string { return fmt.Sprintf("reading the offsets of group %q", group) }

// fetchCommits returns all of a group's offsets, without joining it.
func fetchCommits(ctx context.Context, c *cluster.Cluster, group string) (map[cluster.Partition]commit, error) {
	ctx, cancel := context.WithTimeout(ctx, groupTimeout)
	defer cancel()
	response, err := c.Client().OffsetFetch(ctx, &kafka.OffsetFetchRequest{GroupID: group})
	if err != nil {
		return nil, err
	}
	// Apache Kafka gives an unknown group no offsets, and the embedded broker an error.
	if response.Error != nil && !errors.Is(response.Error, kafka.GroupIdNotFound) {
		return nil, response.Error
	}
	commits := map[cluster.Partition]commit{}
	for topic, partitions := range response.Topics {
		for _, p := range partitions {
			if p.Error != nil {
				return nil, p.Error
			}
			if p.CommittedOffset >= 0 {
				commits[cluster.Partition{Topic: topic, ID: p.Partition}] = commit{p.CommittedOffset, p.Metadata}
			}
		}
	}
	return commits, nil
}
