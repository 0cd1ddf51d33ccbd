package consumer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/offsetcommit"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	// groupTimeout is short because a stop waits for the last commit.
	groupTimeout = 5 * time.Second
	// maxConnIdle is well below the time after which brokers and load balancers
	// drop an unused connection.
	maxConnIdle = 30 * time.Second
	// brokerRetention leaves the expiry of offsets to offsets.retention.minutes.
	brokerRetention = -1
)

var errNoResponse = errors.New("the coordinator did not respond to a commit")

// groupMember is who commits. Kafka refuses a member's commits once its
// partitions belong to another, and a non-member's while the group has members.
type groupMember struct {
	generation int32
	id         string
}

var nonMember = groupMember{generation: -1}

// coordinator sends commits over a connection of its own, so that an older one
// cannot overtake a newer one. kafka-go's Generation would do that too, but
// cannot send metadata. It is not safe for concurrent use.
type coordinator struct {
	cluster *cluster.Cluster
	group   string
	member  groupMember

	conn   *protocol.Conn
	usedAt time.Time
	// unanswered is set, and stays set, when a commit gets no response. That commit may
	// still land, so no newer one may be sent on another connection.
	unanswered error
}

// commit makes one attempt, which must end by ctx's deadline.
func (c *coordinator) commit(ctx context.Context, commits map[cluster.Partition]commit) (err error) {
	if len(commits) == 0 {
		return nil
	}
	if c.unanswered != nil {
		return c.unanswered
	}
	if err := c.connect(ctx); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			c.close() // the coordinator may have moved
		}
	}()

	deadline, _ := ctx.Deadline()
	if err := c.conn.SetDeadline(deadline); err != nil {
		return err
	}
	message, err := c.conn.RoundTrip(c.request(commits))
	if err != nil {
		c.unanswered = fmt.Errorf("%w: %w", errNoResponse, err)
		return c.unanswered
	}
	for _, topic := range message.(*offsetcommit.Response).Topics {
		for _, p := range topic.Partitions {
			if p.ErrorCode != 0 {
				return kafka.Error(p.ErrorCode)
			}
		}
	}
	return nil
}

func (c *coordinator) connect(ctx context.Context) (err error) {
	if c.conn == nil || time.Since(c.usedAt) > maxConnIdle {
		c.close()
		c.conn, err = c.cluster.DialCoordinator(ctx, c.group)
	}
	c.usedAt = time.Now()
	return err
}

func (c *coordinator) request(commits map[cluster.Partition]commit) *offsetcommit.Request {
	byTopic := map[string][]offsetcommit.RequestPartition{}
	for p, next := range commits {
		byTopic[p.Topic] = append(byTopic[p.Topic], offsetcommit.RequestPartition{
			PartitionIndex: int32(p.ID), CommittedOffset: next.offset, CommittedLeaderEpoch: anyLeaderEpoch, CommittedMetadata: next.metadata,
		})
	}
	request := &offsetcommit.Request{GroupID: c.group, GenerationID: c.member.generation, MemberID: c.member.id, RetentionTimeMs: brokerRetention}
	for topic, partitions := range byTopic {
		request.Topics = append(request.Topics, offsetcommit.RequestTopic{Name: topic, Partitions: partitions})
	}
	return request
}

func (c *coordinator) close() {
	if c.conn != nil {
		_ = c.conn.Close()
		c.conn = nil
	}
}
