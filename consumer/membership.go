package consumer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"github.com/suasion/suasion/cluster"
)

const (
	sessionTimeout = 30 * time.Second
	// heartbeatInterval is also how long a rebalance can go unnoticed.
	heartbeatInterval = time.Second
	leaveTimeout      = 2 * time.Second
)

// membership is this process's place in the group.
type membership struct {
	cluster    *cluster.Cluster
	name       string
	log        *zap.Logger
	group      *kafka.ConsumerGroup
	disconnect context.CancelFunc

	// Of the latest assignment.
	memberID string
	release  func()
}

// assignment is one generation's partitions. The member does not rejoin, and
// so the group gives them to nobody else, until next or leave is called.
type assignment struct {
	*kafka.Generation
	// revoked ends when the group rebalances or its coordinator is lost.
	revoked context.Context
}

// positions gives each partition's committed offset, which is negative if it has none.
func (a assignment) positions() map[partition]int64 {
	positions := map[partition]int64{}
	for topic, partitions := range a.Assignments {
		for _, p := range partitions {
			positions[partition{topic, p.ID}] = p.Offset
		}
	}
	return positions
}

// partitions lists the partitions' numbers by topic.
func (a assignment) partitions() map[string][]int {
	numbers := map[string][]int{}
	for p := range a.positions() {
		numbers[p.topic] = append(numbers[p.topic], p.id)
	}
	for _, ids := range numbers {
		slices.Sort(ids)
	}
	return numbers
}

// join starts joining in the background. The caller must leave.
func join(c *cluster.Cluster, cfg Config, log *zap.Logger) (*membership, error) {
	connected, disconnect := context.WithCancel(context.Background())
	group, err := kafka.NewConsumerGroup(kafka.ConsumerGroupConfig{
		ID:                cfg.Group,
		Topics:            cfg.Topics,
		Brokers:           c.Brokers(),
		Dialer:            c.Dialer(connected),
		StartOffset:       kafka.FirstOffset,
		HeartbeatInterval: heartbeatInterval,
		SessionTimeout:    sessionTimeout,
		RebalanceTimeout:  sessionTimeout,
		// The group waits for next to take each error, so Retry sets the pace.
		JoinGroupBackoff: time.Millisecond,
	})
	if err != nil {
		disconnect()
		return nil, fmt.Errorf("joining group %q: %w", cfg.Group, err)
	}
	return &membership{cluster: c, name: cfg.Group, log: log, group: group, disconnect: disconnect, release: func() {}}, nil
}

// next gives up the previous assignment and waits for a new one.
func (m *membership) next(ctx context.Context) (assignment, error) {
	m.release()

	var gen *kafka.Generation
	var idDropped bool
	err := cluster.Retry(ctx, m.log, fmt.Sprintf("joining group %q", m.name), func() (err error) {
		// After a failure kafka-go joins under a new id, and the whole group
		// would wait out the old one's session before anybody read again.
		if idDropped {
			if err := m.resign(ctx, requestTimeout); err != nil {
				return err
			}
		}
		gen, err = m.group.Next(ctx)
		if errors.Is(err, kafka.RebalanceInProgress) {
			// Routine when members arrive together, and not worth a warning.
			gen, err = m.group.Next(ctx)
		}
		idDropped = !errors.Is(err, kafka.RebalanceInProgress)
		return err
	})
	if err != nil {
		return assignment{}, err
	}

	// kafka-go rejoins only once every function given to Start has returned.
	held, release := context.WithCancel(context.Background())
	revoked := make(chan context.Context)
	gen.Start(func(ctx context.Context) {
		revoked <- ctx
		<-held.Done()
	})
	m.memberID, m.release = gen.MemberID, release
	return assignment{Generation: gen, revoked: <-revoked}, nil
}

// leave cuts kafka-go off before closing it, as it would otherwise join once
// more and could block for a whole rebalance.
func (m *membership) leave() {
	m.disconnect()
	m.release()
	_ = m.group.Close() // always nil
	if err := m.resign(context.Background(), leaveTimeout); err != nil {
		m.log.Warn("could not leave the group; its partitions move when the session times out", zap.Error(err))
	}
}

// resign tells the coordinator not to wait for the member of the latest assignment.
func (m *membership) resign(ctx context.Context, timeout time.Duration) error {
	if m.memberID == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answer, err := m.cluster.Client().LeaveGroup(ctx, &kafka.LeaveGroupRequest{
		GroupID: m.name,
		Members: []kafka.LeaveGroupRequestMember{{ID: m.memberID}},
	})
	if err != nil {
		return err
	}
	// Any other answer is final: usually, the member is forgotten already.
	if brokerSaysRetry(answer.Error) {
		return answer.Error
	}
	m.memberID = ""
	return nil
}
