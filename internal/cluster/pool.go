package cluster

import (
	"context"
	"net"
	"slices"
	"sync"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/createtopics"
	"github.com/segmentio/kafka-go/protocol/listoffsets"
	"github.com/segmentio/kafka-go/protocol/metadata"
	"github.com/segmentio/kafka-go/protocol/produce"
)

// pool is the shared kafka.RoundTripper. It keeps the metadata of the topics that
// this process has named, and of no others, as a shared cluster may have
// thousands. A transport's topics are fixed, so a new name takes a new transport.
type pool struct {
	cluster *Cluster

	mu        sync.Mutex
	transport *kafka.Transport
}

func (p *pool) RoundTrip(ctx context.Context, addr net.Addr, request kafka.Request) (kafka.Response, error) {
	transport := p.covering(topicsOf(request)...)
	response, err := transport.RoundTrip(ctx, addr, request)
	if p.covering() != transport {
		transport.CloseIdleConnections() // this request may have opened it again
	}
	return response, err
}

// covering returns a transport that knows the topics.
func (p *pool) covering(topics ...string) *kafka.Transport {
	p.mu.Lock()
	defer p.mu.Unlock()
	known := p.transport.MetadataTopics
	if slices.ContainsFunc(topics, func(topic string) bool { return !slices.Contains(known, topic) }) {
		p.transport.CloseIdleConnections()
		p.transport = p.cluster.newTransport(p.cluster.lifetime, slices.Concat(known, topics))
	}
	return p.transport
}

// topicsOf leaves out the requests that follow a look at a topic's partitions, such as a fetch.
func topicsOf(request kafka.Request) (topics []string) {
	switch r := request.(type) {
	case *metadata.Request:
		return r.TopicNames
	case *createtopics.Request:
		for _, topic := range r.Topics {
			topics = append(topics, topic.Name)
		}
	case *listoffsets.Request:
		for _, topic := range r.Topics {
			topics = append(topics, topic.Topic)
		}
	case *produce.Request:
		for _, topic := range r.Topics {
			topics = append(topics, topic.Topic)
		}
	}
	return topics
}

// newTransport refreshes the topics' metadata until ctx ends.
func (c *Cluster) newTransport(ctx context.Context, topics []string) *kafka.Transport {
	return &kafka.Transport{
		ClientID:    ClientID,
		Context:     ctx,
		DialTimeout: connectTimeout,
		IdleTimeout: idleTimeout,
		MetadataTTL: metadataTTL,
		// Never nil, which asks for every topic.
		MetadataTopics: append([]string{}, slices.Compact(slices.Sorted(slices.Values(topics)))...),
		Dial: func(connecting context.Context, _, address string) (net.Conn, error) {
			return c.dial(connecting, ctx, address)
		},
	}
}
