package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
)

var (
	errNotKafka    = errors.New("it answered, but not as a Kafka broker; is the port right?")
	errExpectTLS   = errors.New("it answered in TLS, and this connection is plain text; turn TLS on")
	errExpectPlain = errors.New("it answered in plain text, and this connection is TLS; turn TLS off, or use the broker's TLS port")
)

// unreachableError marks a failure that waiting could fix.
type unreachableError struct{ error }

func (e unreachableError) Unwrap() error { return e.error }

// IsUnreachable reports whether waiting could fix an error from RequireTopics:
// the broker refused, timed out, has no address yet or is still starting. It is
// false for credentials, certificates, another kind of server and missing topics.
func IsUnreachable(err error) bool {
	_, ok := errors.AsType[unreachableError](err)
	return ok
}

// checkListener finds out whether address speaks Kafka with this cluster's TLS
// settings. Most mismatches look like a bare hang-up, as does a proxy whose
// broker is not up yet, so it tries the other kind of connection to tell them apart.
func (c *Cluster) checkListener(ctx context.Context, address string) error {
	if c.tls != nil {
		return c.checkTLSListener(ctx, address)
	}
	err := requestAPIVersions(ctx, address, nil)
	if hungUp(err) {
		// Any certificate shows TLS, so the system's authorities need not be loaded.
		other := requestAPIVersions(ctx, address, &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: x509.NewCertPool()})
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](other); untrusted || isTLSAlert(other) {
			return errExpectTLS
		}
	}
	return explainNetwork(err)
}

func (c *Cluster) checkTLSListener(ctx context.Context, address string) error {
	config, present, certificateWanted := c.tls.Clone(), c.tls.GetClientCertificate, false
	config.GetClientCertificate = func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		certificateWanted = true
		if present == nil {
			return new(tls.Certificate), nil
		}
		return present(request)
	}

	err := requestAPIVersions(ctx, address, config)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	rejection, rejected := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case rejected:
		return explainCertificate(rejection.Err)
	case certificateWanted && (isTLSAlert(err) || hungUp(err)):
		if present == nil {
			return errors.New("it requires a TLS client certificate, and none is set")
		}
		return errors.New("it refused the TLS client certificate; has that expired, and does the broker trust its issuer?")
	case (notTLS || hungUp(err) || timedOut(err)) && requestAPIVersions(ctx, address, nil) == nil:
		return errExpectPlain
	case notTLS:
		return errNotKafka
	}
	return explainNetwork(err)
}

// requestAPIVersions makes the one request that needs no credentials.
func requestAPIVersions(ctx context.Context, address string, config *tls.Config) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	socket, err := connect(ctx, ctx, address, config)
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	_, err = protocol.NewConn(socket, ClientID).RoundTrip(new(apiversions.Request))
	return err
}

func explainCertificate(err error) error {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("its TLS certificate is not trusted; does the CA file hold its issuer? (%w)", err)
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return fmt.Errorf("its TLS certificate is for another host name (%w)", err)
	}
	return fmt.Errorf("its TLS certificate is not valid (%w)", err)
}

// explainLogin rewords a failure at a listener that has passed checkListener.
func (c *Cluster) explainLogin(err error) error {
	switch {
	case isLoginError(err):
		return err
	case c.sasl == nil && hungUp(err):
		return loginError{errors.New("it answered and then hung up, as a broker that requires SASL does; set a SASL mechanism and its credentials")}
	}
	return explainNetwork(err)
}

// reworded keeps an error's identity and replaces its text.
type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }

// explainNetwork rewords the failures that waiting could fix, and marks them so.
func explainNetwork(err error) error {
	lookup, unresolved := errors.AsType[*net.DNSError](err)
	_, refusedBySystem := errors.AsType[*os.SyscallError](err)
	switch {
	case unresolved:
		return unreachableError{fmt.Errorf("cannot resolve the host name: %s", lookup.Err)}
	case errors.Is(err, syscall.ECONNREFUSED):
		return unreachableError{fmt.Errorf("%w; is a broker running there?", syscall.ECONNREFUSED)}
	case timedOut(err):
		return unreachableError{fmt.Errorf("no answer in time (the limit is %s); is it a Kafka broker, and does a firewall let it through?", connectTimeout)}
	case hungUp(err):
		return unreachableError{errors.New("it closed the connection without an answer; is it a Kafka broker, and has it finished starting?")}
	case refusedBySystem: // such as no route to the host
		return unreachableError{err}
	}
	return err
}

func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// timedOut includes a closed socket, which is how connect enforces a deadline.
func timedOut(err error) bool {
	return errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, net.ErrClosed)
}

func isTLSAlert(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "remote error"
}
