package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

// probe fetches fresh metadata, and checks that the brokers can be reached
// where they say they are: after the first exchange clients use no other address.
func (c *Cluster) probe(ctx context.Context, topics []string) (*metadata.Response, error) {
	if len(c.brokers) == 0 {
		return nil, errors.New("no Kafka broker address was given")
	}
	response, bootstrap, err := c.metadataFromAny(ctx, c.brokers, topics)
	if err != nil {
		return nil, introduce(err)
	}

	var advertised []string
	for _, broker := range response.Brokers {
		advertised = append(advertised, net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port))))
	}
	if len(advertised) == 0 {
		return nil, unreachableError{fmt.Errorf("the Kafka cluster at %s lists no brokers; is it still starting?", bootstrap)}
	}
	if !slices.Contains(advertised, bootstrap) {
		// One is enough: a cluster with a broker down is still usable.
		if _, _, err := c.metadataFromAny(ctx, advertised, topics); isLoginError(err) {
			return nil, introduce(err)
		} else if err != nil {
			return nil, fmt.Errorf("%s answers, but cannot be reached at the address it advertises "+
				"(check the broker's advertised.listeners): %w", bootstrap, err)
		}
	}
	return response, nil
}

// introduce says which step failed, since that decides where a person looks first.
func introduce(err error) error {
	switch {
	case isLoginError(err):
		return fmt.Errorf("cannot log in to Kafka at %w", err)
	case IsUnreachable(err):
		return fmt.Errorf("cannot reach Kafka at %w", err)
	}
	return fmt.Errorf("cannot connect to Kafka at %w", err)
}

// metadataFromAny returns the first response and its sender, or what went wrong at each address.
func (c *Cluster) metadataFromAny(ctx context.Context, addresses, topics []string) (*metadata.Response, string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	responses := make([]*metadata.Response, len(addresses))
	failures := make([]error, len(addresses))
	var requests sync.WaitGroup
	for i, address := range addresses {
		requests.Go(func() {
			if responses[i], failures[i] = c.metadataFrom(ctx, address, topics); failures[i] == nil {
				cancel()
			}
		})
	}
	requests.Wait()

	if i := slices.Index(failures, nil); i >= 0 {
		return responses[i], addresses[i], nil
	}
	// A broker that is down says nothing of the settings that another has refused.
	if refusals := slices.DeleteFunc(slices.Clone(failures), IsUnreachable); len(refusals) > 0 {
		failures = refusals
	}
	err := failures[0]
	for _, failure := range failures[1:] {
		err = fmt.Errorf("%w; %w", err, failure)
	}
	return nil, "", err
}

// metadataFrom uses a transport of its own, because the pool's cache hides an
// outage and shows a forbidden topic as a missing one.
func (c *Cluster) metadataFrom(ctx context.Context, address string, topics []string) (*metadata.Response, error) {
	if err := c.checkListener(ctx, address); err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	transport := c.newTransport(ctx, topics)
	transport.MetadataTTL = connectTimeout // which is also that request's time limit
	defer transport.CloseIdleConnections()

	response, err := transport.RoundTrip(ctx, kafka.TCP(address), &metadata.Request{TopicNames: topics})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, c.explainLogin(err))
	}
	return response.(*metadata.Response), nil
}
