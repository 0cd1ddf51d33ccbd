package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
	"github.com/segmentio/kafka-go/protocol/offsetcommit"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	groupTimeout = 5 * time.Second
	// commitTimeout is well past the 5 seconds after which a coordinator answers that it could not replicate.
	commitTimeout = 15 * time.Second
	// maxConnIdle is well below the time after which brokers and load balancers
	// drop an unused connection.
	maxConnIdle = 30 * time.Second
	// brokerRetention leaves the expiry of offsets to offsets.retention.minutes.
	brokerRetention = -1
)

// groupMember is who speaks to the coordinator. Kafka refuses a member's commits
// once its partitions belong to another, and a non-member's while the group has members.
type groupMember struct {
	generation int32
	id         string
	// instanceID is set for a static member.
	instanceID string
}

var (
	nonMember = groupMember{generation: -1}

	errUnanswered = errors.New("a commit got no answer, and may yet land")
)

// coordinator is one connection to a group's coordinator, which handles its
// requests in order. It reconnects after a failure, and is not safe for concurrent use.
type coordinator struct {
	cluster *cluster.Cluster
	group   string
	member  groupMember

	conn   *protocol.Conn
	usedAt time.Time
}

// roundTrip makes one attempt.
func (c *coordinator) roundTrip(ctx context.Context, timeout time.Duration, request protocol.Message) (protocol.Message, error) {
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	conn := c.conn
	interruptible := context.AfterFunc(ctx, func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(timeout)) // a closed connection fails the request too
	response, err := conn.RoundTrip(request)
	if !interruptible() || err != nil {
		c.close()
	}
	return response, err
}

func (c *coordinator) connect(ctx context.Context) (err error) {
	if c.conn == nil || time.Since(c.usedAt) > maxConnIdle {
		c.close()
		ctx, cancel := context.WithTimeout(ctx, groupTimeout)
		defer cancel()
		c.conn, err = c.cluster.DialCoordinator(ctx, c.group)
	}
	c.usedAt = time.Now()
	return err
}

// check turns a response's code into an error.
func (c *coordinator) check(code int16) error {
	switch err := kafka.Error(code); {
	case code == 0:
		return nil
	case err == kafka.FencedInstanceID:
		return cluster.Permanent(fencedError{c.member.instanceID})
	case isOutage(err):
		c.close() // the coordinator may have moved
		return err
	default:
		return err
	}
}

type fencedError struct{ instanceID string }

func (e fencedError) Error() string {
	return fmt.Sprintf("another process has taken this one's place as group instance %q; give each process a group_instance_id of its own", e.instanceID)
}

func (fencedError) Unwrap() error { return kafka.FencedInstanceID }

// isOutage reports whether a request failed for want of a working coordinator,
// which says nothing about the membership.
func isOutage(err error) bool {
	switch code, _ := errors.AsType[kafka.Error](err); code {
	case kafka.NotCoordinatorForGroup, kafka.GroupCoordinatorNotAvailable, kafka.GroupLoadInProgress, kafka.RequestTimedOut, kafka.BrokerNotAvailable:
		return true
	default:
		return code == 0 && err != nil && !cluster.IsPermanent(err)
	}
}

// isExpulsion reports whether the member's partitions may already be another's.
func isExpulsion(err error) bool {
	return errors.Is(err, kafka.UnknownMemberId) || errors.Is(err, kafka.IllegalGeneration) || errors.Is(err, kafka.FencedInstanceID)
}

// throughOutages repeats a request until the coordinator answers it or ctx ends.
func throughOutages(ctx context.Context, log *zap.Logger, action string, request func() error) error {
	var answer error
	err := cluster.Retry(ctx, log, action, func() error {
		if answer = request(); isOutage(answer) || cluster.IsPermanent(answer) {
			return answer
		}
		return nil
	})
	return cmp.Or(err, answer)
}

// commit makes one attempt.
func (c *coordinator) commit(ctx context.Context, commits map[cluster.Partition]commit) error {
	if len(commits) == 0 {
		return nil
	}
	// An unanswered commit costs a rebalance, so a harmless request finds a dead connection first.
	if _, err := c.roundTrip(ctx, groupTimeout, new(apiversions.Request)); err != nil {
		return err
	}
	message, err := c.roundTrip(ctx, commitTimeout, c.commitRequest(commits))
	if err != nil {
		return fmt.Errorf("%w: %w", errUnanswered, err)
	}
	for _, topic := range message.(*offsetcommit.Response).Topics {
		for _, p := range topic.Partitions {
			if err := c.check(p.ErrorCode); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *coordinator) commitRequest(commits map[cluster.Partition]commit) *offsetcommit.Request {
	byTopic := map[string][]offsetcommit.RequestPartition{}
	for p, next := range commits {
		byTopic[p.Topic] = append(byTopic[p.Topic], offsetcommit.RequestPartition{
			PartitionIndex: int32(p.ID), CommittedOffset: next.offset, CommittedLeaderEpoch: anyLeaderEpoch, CommittedMetadata: next.metadata,
		})
	}
	request := &offsetcommit.Request{
		GroupID: c.group, GenerationID: c.member.generation, MemberID: c.member.id, GroupInstanceID: c.member.instanceID, RetentionTimeMs: brokerRetention,
	}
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
