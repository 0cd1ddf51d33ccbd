package consumer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	sessionTimeout = MaxDrainTimeout + 5*time.Second
	// heartbeatInterval is also how long a rebalance can go unnoticed.
	heartbeatInterval = time.Second
	leaveTimeout      = 2 * time.Second
)

// membership is this process's membership of the group. It is an assigner.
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

func (m *membership) next(ctx context.Context) (assignment, error) {
	m.release()

	var gen *kafka.Generation
	var idDropped bool
	err := cluster.Retry(ctx, m.log, fmt.Sprintf("joining group %q", m.name), func() (err error) {
		// After a failure kafka-go joins under a new id, and the whole group
		// would wait out the old one's session before anybody read again.
		if idDropped {
			if err := m.leaveGroup(ctx, requestTimeout); err != nil {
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

	assigned := assignment{offsets: map[cluster.Partition]int64{}, member: groupMember{gen.ID, gen.MemberID}}
	for topic, partitions := range gen.Assignments {
		for _, p := range partitions {
			assigned.offsets[cluster.Partition{Topic: topic, ID: p.ID}] = p.Offset
		}
	}
	m.memberID = gen.MemberID
	assigned.revoked, m.release = hold(gen)
	m.log.Info("joined the group", zap.Int32("generation", gen.ID), zap.Any("partitions", assigned.partitionsByTopic()))
	return assigned, nil
}

// hold keeps kafka-go from rejoining until release is called: it waits for every
// function that was given to Start.
func hold(gen *kafka.Generation) (revoked <-chan struct{}, release func()) {
	ended, released := make(chan (<-chan struct{})), make(chan struct{})
	gen.Start(func(ctx context.Context) {
		ended <- ctx.Done()
		<-released
	})
	return <-ended, sync.OnceFunc(func() { close(released) })
}

// leave cuts kafka-go off before closing it, as it would otherwise join once
// more and could block for a whole rebalance.
func (m *membership) leave() {
	m.disconnect()
	m.release()
	_ = m.group.Close() // always nil
	if err := m.leaveGroup(context.Background(), leaveTimeout); err != nil {
		m.log.Warn("could not leave the group; its partitions move when the session times out", zap.Error(err))
	}
}

// leaveGroup tells the coordinator not to wait for the member of the latest assignment.
func (m *membership) leaveGroup(ctx context.Context, timeout time.Duration) error {
	if m.memberID == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response, err := m.cluster.Client().LeaveGroup(ctx, &kafka.LeaveGroupRequest{
		GroupID: m.name,
		Members: []kafka.LeaveGroupRequestMember{{ID: m.memberID}},
	})
	if err != nil {
		return err
	}
	// Any other response is final: usually, the member is forgotten already.
	if worthRetrying(response.Error) {
		return response.Error
	}
	m.memberID = ""
	return nil
}
