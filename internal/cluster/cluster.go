// Package cluster is the one place that knows how to connect to Kafka and
// which of its failures are worth retrying.
package cluster

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
)

// ClientID names this program to the brokers, as in their quotas and logs.
const ClientID = "suasion"

const (
	// connectTimeout covers the dial, the TLS handshake and the login.
	connectTimeout = 5 * time.Second
	// metadataTTL bounds how long a moved leader or an added partition goes
	// unnoticed, because a failed request does not refresh kafka-go's cache.
	metadataTTL = 3 * time.Second
	// idleTimeout is short because after a broker restart every pooled
	// connection is dead, and each costs one failed attempt to discover.
	idleTimeout = 10 * time.Second
)

// Cluster is a pool of connections to one Kafka cluster, safe for concurrent use.
type Cluster struct {
	brokers    []string
	addr       net.Addr
	tls        *tls.Config
	sasl       *mechanism
	pool       *pool
	lifetime   context.Context
	disconnect context.CancelFunc
}

// New takes the bootstrap addresses, as host:port, of a cluster that needs
// neither TLS nor SASL. It connects to nothing yet.
func New(brokers []string) *Cluster {
	c := &Cluster{brokers: slices.Clone(brokers), addr: kafka.TCP(brokers...)}
	c.lifetime, c.disconnect = context.WithCancel(context.Background())
	c.pool = &pool{cluster: c, transport: c.newTransport(c.lifetime, nil)}
	return c
}

// NewSecure is New with TLS, SASL or both. It checks the settings and reads
// their files; RequireTopics shows whether the brokers accept them.
func NewSecure(brokers []string, s Security) (_ *Cluster, err error) {
	c := New(brokers)
	if c.tls, err = s.tlsConfig(); err == nil {
		c.sasl, err = s.mechanism(c.lifetime)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close drops the pool's connections and fails the requests waiting on them.
func (c *Cluster) Close() {
	c.disconnect()
	c.pool.covering().CloseIdleConnections()
}

// Brokers returns the bootstrap addresses.
func (c *Cluster) Brokers() []string { return slices.Clone(c.brokers) }

// Client makes typed requests over the pool. It sets no time limit of its own:
// give each call's context a deadline.
func (c *Cluster) Client() *kafka.Client {
	return &kafka.Client{Addr: c.addr, Transport: c.pool}
}

// RoundTrip sends one protocol request to the broker that should answer it.
func (c *Cluster) RoundTrip(ctx context.Context, request kafka.Request) (kafka.Response, error) {
	return c.pool.RoundTrip(ctx, c.addr, request)
}
