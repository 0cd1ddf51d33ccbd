package consumer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	wire "github.com/segmentio/kafka-go/protocol/consumer"
	"github.com/segmentio/kafka-go/protocol/joingroup"
	"github.com/segmentio/kafka-go/protocol/syncgroup"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	protocolType = "consumer"
	// wireVersion is the only one that every release reads: kafka-go's
	// ConsumerGroup refuses a subscription with the fields of a later one.
	wireVersion = 0
	// maxJoinRounds is how many routine refusals in a row go unlogged.
	maxJoinRounds = 5
)

var (
	balancer kafka.RangeGroupBalancer

	errOutdated = errors.New("the assignment is for other topics or partitions")
)

// grant is what one rebalance gave this member.
type grant struct {
	partitions []cluster.Partition
	// at is no later than the start of the session.
	at time.Time
}

// join keeps the member's id through any failure, as the group would otherwise
// wait out the old id's session before anybody read again.
func (m *membership) join(ctx context.Context) (granted grant, err error) {
	for range maxJoinRounds {
		granted, err = m.joinOnce(ctx)
		switch {
		case errors.Is(err, kafka.UnknownMemberId):
			m.coordinator.member.id = ""
		case errors.Is(err, errOutdated):
			m.userData = []byte{1}
		case errors.Is(err, kafka.MemberIDRequired), errors.Is(err, kafka.RebalanceInProgress), errors.Is(err, kafka.IllegalGeneration):
		default:
			return granted, err
		}
	}
	return granted, err
}

func (m *membership) joinOnce(ctx context.Context) (grant, error) {
	member := &m.coordinator.member
	subscription, err := protocol.Marshal(wireVersion, wire.Subscription{Topics: m.Topics, UserData: m.userData})
	if err != nil {
		return grant{}, err
	}
	message, err := m.coordinator.roundTrip(ctx, rebalanceTimeout+groupTimeout, &joingroup.Request{
		GroupID: m.Group, MemberID: member.id, GroupInstanceID: member.instanceID,
		SessionTimeoutMS: int32(sessionTimeout.Milliseconds()), RebalanceTimeoutMS: int32(rebalanceTimeout.Milliseconds()),
		ProtocolType: protocolType, Protocols: []joingroup.RequestProtocol{{Name: balancer.ProtocolName(), Metadata: subscription}},
	})
	if err != nil {
		return grant{}, err
	}
	joined := message.(*joingroup.Response)
	if err = m.coordinator.check(joined.ErrorCode); err == nil || errors.Is(err, kafka.MemberIDRequired) {
		member.id, member.generation = joined.MemberID, joined.GenerationID
	}
	if err != nil {
		return grant{}, err
	}

	// Only the leader is told of any members.
	assignments, err := m.assign(ctx, joined.Members)
	if err != nil {
		return grant{}, err
	}
	return m.sync(ctx, assignments)
}

func (m *membership) sync(ctx context.Context, assignments []syncgroup.RequestAssignment) (grant, error) {
	member, granted := m.coordinator.member, grant{at: time.Now()}
	message, err := m.coordinator.roundTrip(ctx, sessionTimeout+groupTimeout, &syncgroup.Request{
		GroupID: m.Group, GenerationID: member.generation, MemberID: member.id, GroupInstanceID: member.instanceID,
		ProtocolType: protocolType, ProtocolName: balancer.ProtocolName(), Assignments: assignments,
	})
	if err != nil {
		return grant{}, err
	}
	synced := message.(*syncgroup.Response)
	if err := m.coordinator.check(synced.ErrorCode); err != nil {
		return grant{}, err
	}
	var ours wire.Assignment
	if len(synced.Assignments) > 0 {
		if err := protocol.Unmarshal(synced.Assignments, wireVersion, &ours); err != nil {
			return grant{}, fmt.Errorf("reading the assignment: %w", err)
		}
	}
	// Kafka gives a static member its old assignment back, even if it was
	// restarted with other topics, or partitions were added meanwhile.
	if m.arriving && m.InstanceID != "" && m.userData == nil {
		var counts map[string]int
		if json.Unmarshal(ours.UserData, &counts) != nil || !maps.Equal(counts, m.topics.partitions) {
			return grant{}, errOutdated
		}
	}
	for _, topic := range ours.AssignedPartitions {
		for _, id := range topic.Partitions {
			granted.partitions = append(granted.partitions, cluster.Partition{Topic: topic.Topic, ID: int(id)})
		}
	}
	return granted, nil
}

// assign shares out the partitions. Each assignment's user data has the
// partition counts of the member's topics, from which it was made.
func (m *membership) assign(ctx context.Context, joined []joingroup.ResponseMember) ([]syncgroup.RequestAssignment, error) {
	var members []kafka.GroupMember
	var partitions []kafka.Partition
	counts := map[string]int{}
	for _, member := range joined {
		var subscription wire.Subscription
		if err := protocol.Unmarshal(member.Metadata, wireVersion, &subscription); err != nil {
			return nil, fmt.Errorf("reading the subscription of member %q: %w", member.MemberID, err)
		}
		members = append(members, kafka.GroupMember{ID: member.MemberID, Topics: subscription.Topics})
		for _, topic := range subscription.Topics {
			counts[topic] = 0
		}
	}
	ctx, cancel := context.WithTimeout(ctx, groupTimeout)
	defer cancel()
	for topic := range counts {
		count, err := m.cluster.Partitions(ctx, topic)
		// Another member's mistaken topic must not stop this one.
		if err != nil && (slices.Contains(m.Topics, topic) || !cluster.IsPermanent(err)) {
			return nil, err
		}
		counts[topic] = count
		for id := range count {
			partitions = append(partitions, kafka.Partition{Topic: topic, ID: id})
		}
	}

	var assignments []syncgroup.RequestAssignment
	shares := balancer.AssignGroups(members, partitions)
	for _, member := range members {
		encoded, err := encodeAssignment(member.Topics, shares[member.ID], counts)
		if err != nil {
			return nil, err
		}
		assignments = append(assignments, syncgroup.RequestAssignment{MemberID: member.ID, Assignment: encoded})
	}
	return assignments, nil
}

func encodeAssignment(topics []string, share map[string][]int, counts map[string]int) ([]byte, error) {
	var assigned wire.Assignment
	basis := map[string]int{}
	for _, topic := range topics {
		basis[topic] = counts[topic]
		entry := wire.TopicPartition{Topic: topic}
		for _, id := range share[topic] {
			entry.Partitions = append(entry.Partitions, int32(id))
		}
		if len(entry.Partitions) > 0 {
			assigned.AssignedPartitions = append(assigned.AssignedPartitions, entry)
		}
	}
	assigned.UserData, _ = json.Marshal(basis) // numbers and strings cannot fail
	return protocol.Marshal(wireVersion, assigned)
}
