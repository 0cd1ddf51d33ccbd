// Package cluster is the one place that knows how to connect to Kafka and
// which of its failures are worth retrying. kafka-go keeps connection settings
// twice, on its Dialer and on its Transport; both are built here.
package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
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
	sasl       sasl.Mechanism
	transport  *kafka.Transport
	lifetime   context.Context
	disconnect context.CancelFunc
}

// New takes the bootstrap addresses, as host:port, of a cluster that needs
// neither TLS nor SASL. It connects to nothing yet.
func New(brokers []string) *Cluster { return newCluster(brokers, nil, nil) }

// NewSecure is New with TLS, SASL or both. It checks the settings and reads
// their files; RequireTopics shows whether the brokers accept them.
func NewSecure(brokers []string, s Security) (*Cluster, error) {
	config, err := s.tlsConfig()
	if err != nil {
		return nil, err
	}
	mechanism, err := s.mechanism()
	if err != nil {
		return nil, err
	}
	return newCluster(brokers, config, mechanism), nil
}

func newCluster(brokers []string, config *tls.Config, mechanism sasl.Mechanism) *Cluster {
	lifetime, disconnect := context.WithCancel(context.Background())
	c := &Cluster{brokers: slices.Clone(brokers), addr: kafka.TCP(brokers...), tls: config, sasl: mechanism, lifetime: lifetime, disconnect: disconnect}
	c.transport = c.newTransport(lifetime)
	return c
}

// Close drops the pool's connections and fails the requests waiting on them.
func (c *Cluster) Close() {
	c.disconnect()
	c.transport.CloseIdleConnections()
}

// Brokers returns the bootstrap addresses.
func (c *Cluster) Brokers() []string { return slices.Clone(c.brokers) }

// Client makes typed requests over the pool. It sets no time limit of its own:
// give each call's context a deadline.
func (c *Cluster) Client() *kafka.Client {
	return &kafka.Client{Addr: c.addr, Transport: pool{c}}
}

// RoundTrip sends one protocol request to the broker that should answer it.
func (c *Cluster) RoundTrip(ctx context.Context, request kafka.Request) (kafka.Response, error) {
	return pool{c}.RoundTrip(ctx, c.addr, request)
}

// pool is the shared transport as a kafka.RoundTripper.
type pool struct{ cluster *Cluster }

func (p pool) RoundTrip(ctx context.Context, addr net.Addr, request kafka.Request) (kafka.Response, error) {
	response, err := p.cluster.transport.RoundTrip(ctx, addr, request)
	if p.cluster.sasl != nil && errors.Is(err, kafka.SASLAuthenticationFailed) {
		return nil, p.cluster.loginRefused("the broker")
	}
	return response, err
}

// Dialer is for kafka-go's ConsumerGroup, which cannot use the pool. When
// lifetime ends its connections are cut and it makes no more, which is the only
// way to interrupt a group that is waiting to join.
func (c *Cluster) Dialer(lifetime context.Context) *kafka.Dialer {
	return &kafka.Dialer{ClientID: ClientID, Timeout: connectTimeout, DialFunc: dialWithin(lifetime, c.tls), SASLMechanism: c.sasl}
}

func (c *Cluster) newTransport(lifetime context.Context) *kafka.Transport {
	return &kafka.Transport{
		ClientID:    ClientID,
		Context:     lifetime,
		Dial:        dialWithin(lifetime, c.tls),
		SASL:        c.sasl,
		DialTimeout: connectTimeout,
		IdleTimeout: idleTimeout,
		MetadataTTL: metadataTTL,
	}
}
