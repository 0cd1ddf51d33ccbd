package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/saslauthenticate"
	"github.com/segmentio/kafka-go/protocol/saslhandshake"
	"github.com/segmentio/kafka-go/sasl"
)

// mechanism is a way to log in.
type mechanism struct {
	sasl.Mechanism
	// advice says what to check when a broker refuses the login.
	advice string
}

// loginError marks a failure of the credentials, as against one of the network.
type loginError struct{ error }

func (e loginError) Unwrap() error { return e.error }

func isLoginError(err error) bool {
	_, ok := errors.AsType[loginError](err)
	return ok
}

// login authenticates a new socket by ctx's deadline. It returns how long the
// broker will honour the login, which is zero for no limit.
func (c *Cluster) login(ctx context.Context, socket net.Conn) (time.Duration, error) {
	conn := protocol.NewConn(socket, ClientID)
	if err := negotiateVersions(ctx, conn); err != nil {
		return 0, err
	}
	exchange, first, err := c.sasl.Start(ctx)
	if err != nil {
		return 0, loginError{err}
	}
	valid, err := c.sasl.authenticate(ctx, conn, exchange, first)
	if err != nil {
		return 0, c.sasl.explain(err)
	}
	return valid, conn.SetDeadline(time.Time{})
}

func (m *mechanism) authenticate(ctx context.Context, conn *protocol.Conn, exchange sasl.StateMachine, next []byte) (time.Duration, error) {
	message, err := conn.RoundTrip(&saslhandshake.Request{Mechanism: m.Name()})
	if err != nil {
		return 0, err
	}
	if code := message.(*saslhandshake.Response).ErrorCode; code != 0 {
		return 0, kafka.Error(code)
	}
	for {
		if message, err = conn.RoundTrip(&saslauthenticate.Request{AuthBytes: next}); err != nil {
			return 0, err
		}
		// The broker's own wording is dropped, as it may quote what it was sent.
		response := message.(*saslauthenticate.Response)
		if response.ErrorCode != 0 {
			return 0, kafka.Error(response.ErrorCode)
		}
		var done bool
		if done, next, err = exchange.Next(ctx, response.AuthBytes); err != nil {
			return 0, kafka.SASLAuthenticationFailed
		}
		if done {
			return time.Duration(response.SessionLifetimeMs) * time.Millisecond, nil
		}
	}
}

func (m *mechanism) explain(err error) error {
	var text string
	switch {
	case errors.Is(err, kafka.SASLAuthenticationFailed):
		text = fmt.Sprintf("the broker refused the SASL %s login; check %s", m.Name(), m.advice)
	case errors.Is(err, kafka.UnsupportedSASLMechanism):
		text = "the broker does not offer SASL mechanism " + m.Name()
	case errors.Is(err, kafka.IllegalSASLState):
		text = "the broker does not use SASL on this port; unset the SASL settings, or use its SASL port"
	case hungUp(err):
		// Not permanent, since a broker that dies in mid-login looks the same.
		text = fmt.Sprintf("the broker hung up on the SASL %s login; check %s, and that this port uses SASL", m.Name(), m.advice)
	default:
		return err
	}
	return loginError{reworded{text, err}}
}
