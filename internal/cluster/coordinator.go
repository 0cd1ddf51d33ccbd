package cluster

import (
	"context"
	"net"
	"strconv"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
)

// DialCoordinator opens a connection to a group's coordinator, outside the pool.
// A broker handles one connection's requests in order, which the pool cannot
// promise. The connection starts with ctx's deadline, and the caller closes it.
func (c *Cluster) DialCoordinator(ctx context.Context, group string) (*protocol.Conn, error) {
	found, err := c.Client().FindCoordinator(ctx, &kafka.FindCoordinatorRequest{Key: group, KeyType: kafka.CoordinatorKeyTypeConsumer})
	if err != nil {
		return nil, err
	}
	if found.Error != nil {
		return nil, found.Error
	}
	socket, err := c.dial(ctx, c.lifetime, net.JoinHostPort(found.Coordinator.Host, strconv.Itoa(found.Coordinator.Port)))
	if err != nil {
		return nil, err
	}

	conn := protocol.NewConn(socket, ClientID)
	if err := prepare(ctx, conn, func() error { return negotiateVersions(ctx, conn) }); err != nil {
		return nil, err
	}
	return conn, nil
}

func negotiateVersions(ctx context.Context, conn *protocol.Conn) error {
	deadline, _ := ctx.Deadline()
	if err := conn.SetDeadline(deadline); err != nil {
		return err
	}
	message, err := conn.RoundTrip(new(apiversions.Request))
	if err != nil {
		return err
	}
	response := message.(*apiversions.Response)
	if response.ErrorCode != 0 {
		return kafka.Error(response.ErrorCode)
	}
	versions := map[protocol.ApiKey]int16{}
	for _, offered := range response.ApiKeys {
		key := protocol.ApiKey(offered.ApiKey)
		versions[key] = key.SelectVersion(offered.MinVersion, offered.MaxVersion)
	}
	conn.SetVersions(versions)
	return nil
}
