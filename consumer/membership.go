package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/heartbeat"
	"github.com/segmentio/kafka-go/protocol/leavegroup"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	sessionTimeout = 30 * time.Second
	// defaultLease is how long after sending a heartbeat that was answered a member
	// is sure of its partitions. The rest of the session is for its last write to land.
	defaultLease = sessionTimeout - 3*time.Second
	// rebalanceTimeout lets a member hear of a rebalance at the end of its lease, and still drain and commit.
	rebalanceTimeout = defaultLease + MaxDrainTimeout + groupTimeout
	// heartbeatInterval is also how long a rebalance can go unnoticed.
	heartbeatInterval = time.Second
	// takeoverPause lets a running process with the same instance id find that it
	// is fenced, since Kafka hands over its partitions without waiting for it.
	takeoverPause = 2 * heartbeatInterval
	leaveTimeout  = 2 * time.Second
)

var errLeaseEnded = errors.New("no heartbeat was answered for most of a session")

// membership is this process's membership of the group. It is an assigner.
// kafka-go's ConsumerGroup is not used: it has no static members, stops its
// heartbeats during a drain, and rebalances the group for any broken connection.
type membership struct {
	*consumer
	// coordinator belongs to the heartbeats from next until release.
	coordinator coordinator
	release     func()
	// fatal is set by heartbeats that retrying cannot fix.
	fatal error

	// arriving is true until the first assignment.
	arriving bool
	// userData differs from the last join's to force a rebalance.
	userData []byte
}

func (c *consumer) newMembership() *membership {
	return &membership{
		consumer: c, release: func() {}, arriving: true,
		coordinator: coordinator{cluster: c.cluster, group: c.Group, member: groupMember{instanceID: c.InstanceID}},
	}
}

func (m *membership) next(ctx context.Context) (assignment, error) {
	if m.release(); m.fatal != nil {
		return assignment{}, m.fatal
	}
	if m.debt != nil {
		m.userData = fmt.Append(nil, m.debt.member.generation)
	}
	var granted grant
	err := cluster.Retry(ctx, m.log, fmt.Sprintf("joining group %q", m.Group), func() (err error) {
		granted, err = m.join(ctx)
		return err
	})
	if err != nil {
		return assignment{}, err
	}
	assigned := m.hold(granted.at)
	if m.arriving && m.InstanceID != "" {
		sleep(ctx, takeoverPause)
	}
	m.arriving = false

	var commits map[cluster.Partition]commit
	err = cluster.Retry(ctx, m.log, readingGroup(m.Group), func() (err error) {
		commits, err = fetchCommits(ctx, m.cluster, m.Group)
		return err
	})
	if err != nil {
		return assignment{}, err
	}
	for _, p := range granted.partitions {
		assigned.offsets[p] = noOffset
		if stored, ok := commits[p]; ok {
			assigned.offsets[p] = stored.offset
		}
	}
	m.log.Info("joined the group", zap.Int32("generation", assigned.member.generation), zap.Any("partitions", assigned.partitionsByTopic()))
	return assigned, nil
}

// hold sends heartbeats until release, and so through the drain and its commit.
func (m *membership) hold(since time.Time) assignment {
	owned, lose := context.WithCancelCause(context.Background())
	kept, revoke := context.WithCancel(owned)
	assigned := assignment{offsets: map[cluster.Partition]int64{}, member: m.coordinator.member, revoked: kept.Done(), owned: owned, lose: lose}
	lease := time.AfterFunc(time.Until(since.Add(m.lease)), func() { lose(errLeaseEnded) })

	ctx, stop := context.WithCancel(context.Background())
	var heartbeats sync.WaitGroup
	heartbeats.Go(func() {
		defer revoke()
		for sleep(ctx, heartbeatInterval) {
			var sent time.Time
			err := throughOutages(ctx, m.log, "sending a heartbeat", func() error {
				sent = time.Now()
				return m.heartbeat(ctx)
			})
			if err == nil || errors.Is(err, kafka.RebalanceInProgress) {
				lease.Reset(time.Until(sent.Add(m.lease)))
			}
			if isExpulsion(err) {
				lose(err)
			}
			if err != nil {
				revoke()
			}
			if cluster.IsPermanent(err) {
				m.fatal = err
				return
			}
		}
	})
	m.release = func() {
		stop()
		heartbeats.Wait()
		lease.Stop()
	}
	return assigned
}

func (m *membership) heartbeat(ctx context.Context) error {
	member := m.coordinator.member
	message, err := m.coordinator.roundTrip(ctx, groupTimeout, &heartbeat.Request{
		GroupID: m.Group, GenerationID: member.generation, MemberID: member.id, GroupInstanceID: member.instanceID,
	})
	if err != nil {
		return err
	}
	response := message.(*heartbeat.Response)
	return m.coordinator.check(misplacedCode(response.ErrorCode, response.ThrottleTimeMs))
}

// misplacedCode finds the error code of a heartbeat or a leave. Kafka sends it
// after the throttle time, but kafka-go reads the two the other way round.
func misplacedCode(first int16, second int32) int16 { return cmp.Or(int16(second), first) }

// leave tells the coordinator not to wait for this member. A static member stays,
// so that its partitions are still its own after a restart.
func (m *membership) leave() {
	m.release()
	defer m.coordinator.close()
	if m.InstanceID != "" || m.coordinator.member.id == "" {
		return
	}
	err := cluster.RetryFor(context.Background(), leaveTimeout, "leaving", func(ctx context.Context) error {
		request := &leavegroup.Request{GroupID: m.Group, Members: []leavegroup.RequestMember{{MemberID: m.coordinator.member.id}}}
		message, err := m.coordinator.roundTrip(ctx, leaveTimeout, request)
		if err != nil {
			return err
		}
		response := message.(*leavegroup.Response)
		if err := m.coordinator.check(misplacedCode(response.ErrorCode, response.ThrottleTimeMS)); isOutage(err) {
			return err
		}
		return nil // any other refusal means that the member is forgotten already
	})
	if err != nil {
		m.log.Warn("could not leave the group; its partitions move when the session times out", zap.Error(err))
	}
}
