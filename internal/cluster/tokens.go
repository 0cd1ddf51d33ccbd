package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/aws-msk-iam-sasl-signer-go/signer"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/singleflight"
)

const (
	tokenTimeout = 15 * time.Second
	// unstatedTokenLife is assumed of a token that comes with no expiry.
	unstatedTokenLife = 30 * time.Second
	// awsTokenLife is less than a signature's 15 minutes, because the temporary
	// credentials behind it may have only five left.
	awsTokenLife = 4 * time.Minute
)

// tokenRequest gets a new token, and says how long it is good for.
type tokenRequest func(context.Context) (token string, life time.Duration, err error)

// tokenCache shares one token among all connections. From half of its life on, a
// login has it replaced in the background, so a slow token server delays nobody.
type tokenCache struct {
	lifetime context.Context
	request  tokenRequest
	requests singleflight.Group
	latest   atomic.Pointer[cachedToken]
}

type cachedToken struct {
	value                string
	renewAt, usableUntil time.Time
}

func (c *tokenCache) get(ctx context.Context) (string, error) {
	if token := c.latest.Load(); token != nil && time.Now().Before(token.usableUntil) {
		if time.Now().After(token.renewAt) {
			c.requests.DoChan("", c.renew)
		}
		return token.value, nil
	}
	select {
	case result := <-c.requests.DoChan("", c.renew):
		return result.Val.(string), result.Err
	case <-ctx.Done():
		return "", unreachableError{errors.New("no token was issued in time")}
	}
}

func (c *tokenCache) renew() (any, error) {
	ctx, cancel := context.WithTimeout(c.lifetime, tokenTimeout)
	defer cancel()
	started := time.Now()
	value, life, err := c.request(ctx)
	if err == nil {
		c.latest.Store(&cachedToken{value, started.Add(life / 2), started.Add(life / 10 * 9)})
	}
	return value, err
}

func (o OAuth) clientCredentials() (tokenRequest, error) {
	// The URL is never quoted, since it may hold a secret.
	address, err := url.Parse(o.TokenURL)
	if err != nil || address.Host == "" || address.User != nil || address.Scheme != "https" && (address.Scheme != "http" || !isLoopback(address.Hostname())) {
		return nil, errors.New("the OAuth token URL must be https, or http on loopback, with no user name or password in it")
	}
	if o.ClientID == "" || o.ClientSecret == "" {
		return nil, errors.New("an OAuth token URL needs a client id and a client secret")
	}
	trust, err := Security{TLS: address.Scheme == "https", CAFile: o.CAFile}.tlsConfig()
	if err != nil {
		return nil, fmt.Errorf("for the OAuth token URL: %w", err)
	}
	client := &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: trust, DisableKeepAlives: true},
		// A redirect could take the secret to another host, or to plain http.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	grant := &clientcredentials.Config{TokenURL: o.TokenURL, ClientID: o.ClientID, ClientSecret: o.ClientSecret, Scopes: o.Scopes}
	if o.Audience != "" {
		grant.EndpointParams = url.Values{"audience": {o.Audience}}
	}
	return func(ctx context.Context) (string, time.Duration, error) {
		token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
		if err != nil {
			return "", 0, fmt.Errorf("getting a token from %s: %w", address.Host, explainTokenServer(err))
		}
		if token.Expiry.IsZero() {
			return token.AccessToken, unstatedTokenLife, nil
		}
		return token.AccessToken, time.Until(token.Expiry), nil
	}, nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// oauthErrorCodes are those of RFC 6749, and all that is repeated of a
// response: the rest may quote the secret.
var oauthErrorCodes = []string{"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope"}

func explainTokenServer(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status := refusal.Response.StatusCode
		answer := fmt.Sprint("it answered with status ", status)
		if slices.Contains(oauthErrorCodes, refusal.ErrorCode) {
			answer += ", " + refusal.ErrorCode
		}
		if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
			return unreachableError{errors.New(answer)}
		}
		return Permanent(errors.New(answer + "; check the token URL, the client id and secret, and the scopes"))
	}
	if rejection, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return explainCertificate(rejection.Err)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return unreachableError{failure.Err}
	}
	return errors.New("its response holds no token; is the URL right?")
}

// awsMechanism is Amazon MSK's IAM: OAUTHBEARER with a signed request for a token.
func awsMechanism(lifetime context.Context, region string) (*mechanism, error) {
	if region == "" {
		return nil, errors.New("SASL mechanism aws-msk-iam needs an AWS region")
	}
	cache := &tokenCache{lifetime: lifetime, request: func(ctx context.Context) (string, time.Duration, error) {
		token, _, err := signer.GenerateAuthToken(ctx, region)
		if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
			// The SDK's own error quotes what the process printed.
			err = errors.New("the profile's credential_process failed, or printed no valid credentials")
		}
		if err != nil {
			return "", 0, fmt.Errorf("signing with AWS credentials: %w", err)
		}
		return token, awsTokenLife, nil
	}}
	return &mechanism{bearer{token: cache.get}, "the AWS region and credentials, and that their policy allows kafka-cluster:Connect"}, nil
}
