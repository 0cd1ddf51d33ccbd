package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
)

// OAuth says where OAUTHBEARER's tokens come from: a file, or a token server.
type OAuth struct {
	// TokenFile is read again for each login, so whatever renews it needs no restart.
	TokenFile string
	// TokenURL gives tokens for client credentials. It must be https, unless it is on loopback.
	TokenURL, ClientID, ClientSecret string
	Scopes                           []string
	Audience                         string
	// CAFile holds the authorities to trust for TokenURL in place of the system's.
	CAFile string
	// Extensions go with each token, as key=value.
	Extensions []string
}

// The grammar of RFC 7628. Anything else could break the message's framing.
var (
	tokenPattern     = regexp.MustCompile(`^[\w.~+/-]+=*$`)
	extensionPattern = regexp.MustCompile(`^[A-Za-z]+=[ -~]+$`)
)

func (o OAuth) mechanism(lifetime context.Context) (*mechanism, error) {
	for _, extension := range o.Extensions {
		if !extensionPattern.MatchString(extension) || strings.HasPrefix(extension, "auth=") {
			return nil, errors.New("an OAuth extension must be key=value, with a key of letters other than auth")
		}
	}
	if (o.TokenFile == "") == (o.TokenURL == "") {
		return nil, errors.New("SASL mechanism oauthbearer needs either a token file or a token URL")
	}
	token := o.readTokenFile
	if o.TokenURL != "" {
		request, err := o.clientCredentials()
		if err != nil {
			return nil, err
		}
		token = (&tokenCache{lifetime: lifetime, request: request}).get
	}
	return &mechanism{bearer{token, o.Extensions}, "the token's expiry, issuer, audience and scopes, and any extensions that the broker needs"}, nil
}

func (o OAuth) readTokenFile(context.Context) (string, error) {
	content, err := os.ReadFile(o.TokenFile)
	if err != nil {
		return "", fmt.Errorf("reading the OAuth token file: %w", err)
	}
	return strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff")), nil
}

// bearer is SASL's OAUTHBEARER mechanism.
type bearer struct {
	token      func(context.Context) (string, error)
	extensions []string
}

func (bearer) Name() string { return "OAUTHBEARER" }

func (b bearer) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	token, err := b.token(ctx)
	if err != nil {
		return nil, nil, err
	}
	if !tokenPattern.MatchString(token) {
		return nil, nil, errors.New("the OAuth token is empty, or holds more than the bare token")
	}
	pairs := append([]string{"n,,", "auth=Bearer " + token}, b.extensions...)
	return b, []byte(strings.Join(pairs, "\x01") + "\x01\x01"), nil
}

// Next gets a challenge only from a broker that refuses the token.
func (bearer) Next(_ context.Context, challenge []byte) (bool, []byte, error) {
	if len(challenge) > 0 {
		return false, nil, errors.New("the token was refused")
	}
	return true, nil, nil
}
