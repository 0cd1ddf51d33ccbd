package cluster_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/kafkatest"
)

// bearerBroker takes any token but "hunter.bad". It returns its address and the latest login message.
func bearerBroker(t *testing.T, options ...kfake.Opt) (address string, latest func() string) {
	fake := startBroker(t, options...)
	var sent atomic.Value
	fake.Control(func(r kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		switch response := r.ResponseKind().(type) {
		case *kmsg.SASLHandshakeResponse:
			if mechanism := r.(*kmsg.SASLHandshakeRequest).Mechanism; mechanism != "OAUTHBEARER" {
				t.Errorf("the mechanism is %s", mechanism)
			}
			return response, nil, true
		case *kmsg.SASLAuthenticateResponse:
			message := string(r.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes)
			if sent.Store(message); strings.Contains(message, "hunter.bad") {
				response.SASLAuthBytes = []byte(`{"status":"invalid_token"}`)
			}
			return response, nil, true
		}
		return nil, nil, false
	})
	return fake.ListenAddrs()[0], func() string { return fmt.Sprint(sent.Load()) }
}

func bearing(oauth cluster.OAuth) cluster.Security {
	return cluster.Security{SASLMechanism: "oauthbearer", OAuth: oauth}
}

func credentialsAt(address string) cluster.OAuth {
	return cluster.OAuth{TokenURL: address, ClientID: user, ClientSecret: password}
}

func tokenServer(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func issueToken(w http.ResponseWriter, token string, seconds int) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":%d}`, token, seconds)
}

func TestATokenFileIsReadForEachLoginAndSentWithTheExtensions(t *testing.T) {
	t.Parallel()
	address, latest := bearerBroker(t)
	file := writeFile(t, nil)
	c := connect(t, bearing(cluster.OAuth{TokenFile: file, Extensions: []string{"logicalCluster=lkc-1", "identityPoolId=pool-2"}}), address)
	loginWith := func(content string) error {
		kafkatest.Must(t, os.WriteFile(file, []byte(content), 0o600))
		return c.RequireTopics(kafkatest.Context(t), "posts")
	}

	wantRefusal(t, loginWith("hunter.bad"), "cannot log in to Kafka", "refused the SASL OAUTHBEARER login")
	wantRefusal(t, loginWith(`{"access_token": "hunter.json"}`), "cannot log in to Kafka", "bare token")
	kafkatest.Must(t, loginWith("hunter.good\n"))

	if want := "n,,\x01auth=Bearer hunter.good\x01logicalCluster=lkc-1\x01identityPoolId=pool-2\x01\x01"; latest() != want {
		t.Errorf("sent %q, want %q", latest(), want)
	}
}

func TestClientCredentialsGiveOneTokenForManyLogins(t *testing.T) {
	t.Parallel()
	address, latest := bearerBroker(t)
	var issued atomic.Int64
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		if id != user || secret != url.QueryEscape(password) || r.FormValue("scope") != "read write" || r.FormValue("audience") != "kafka" {
			t.Errorf("client %q asked for %v", id, r.Form)
		}
		issueToken(w, fmt.Sprint("token", issued.Add(1)), 3600)
	}))
	defer server.Close()
	oauth := credentialsAt(server.URL)
	wantRefusal(t, connect(t, bearing(oauth), address).RequireTopics(kafkatest.Context(t), "posts"), "getting a token", "not trusted")

	oauth.Scopes, oauth.Audience = []string{"read", "write"}, "kafka"
	oauth.CAFile = writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	c := connect(t, bearing(oauth), address)
	for range 3 {
		kafkatest.Must(t, c.RequireTopics(kafkatest.Context(t), "posts"))
	}

	if issued.Load() != 1 || !strings.Contains(latest(), "Bearer token1\x01") {
		t.Errorf("%d tokens were issued, and the last login was %q", issued.Load(), latest())
	}
}

func TestATokenServersFailureIsNamedWithoutTheSecret(t *testing.T) {
	t.Parallel()
	address, _ := bearerBroker(t)
	elsewhere := tokenServer(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	answering := func(status int) string {
		return tokenServer(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(status)
			_, _ = fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, password)
		})
	}
	for want, test := range map[string]struct {
		url  string
		wait bool
	}{
		"status 401, invalid_client": {answering(http.StatusUnauthorized), false},
		"status 307":                 {answering(http.StatusTemporaryRedirect), false},
		"status 503":                 {answering(http.StatusServiceUnavailable), true},
		"connection refused":         {"http://" + closedPort(t).String() + "/?key=hunter", true},
		"holds no token":             {tokenServer(t, func(http.ResponseWriter, *http.Request) {}), false},
	} {
		err := connect(t, bearing(credentialsAt(test.url)), address).RequireTopics(kafkatest.Context(t), "posts")
		kafkatest.WantError(t, err, "cannot log in to Kafka", want)
		if cluster.IsUnreachable(err) != test.wait || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q holds the secret, or waiting for it should be %t", err, test.wait)
		}
	}
}

// These are refused as settings, so nothing is dialled.
func TestUnsafeOAuthSettingsAreRefusedBeforeConnecting(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"http://login.invalid/token", "http://localhost.invalid/", "https://me:hunter2@login.invalid", "login.invalid"} {
		_, err := cluster.NewSecure(nil, bearing(credentialsAt(address)))
		wantRefusal(t, err, "must be https")
	}
	for _, extension := range []string{"auth=hunter2", "pool", "a=b\x01c=d"} {
		_, err := cluster.NewSecure(nil, bearing(cluster.OAuth{TokenFile: "token", Extensions: []string{extension}}))
		wantRefusal(t, err, "key=value")
	}
}

func TestAmazonIAMSendsASignedRequestOverTLS(t *testing.T) {
	// With static credentials and the metadata service off, the signer contacts nothing.
	none := filepath.Join(t.TempDir(), "none")
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_ACCESS_KEY_ID": "MADEUPKEY", "AWS_SECRET_ACCESS_KEY": "hunter2", "AWS_SESSION_TOKEN": "",
		"AWS_CONFIG_FILE": none, "AWS_SHARED_CREDENTIALS_FILE": none, "AWS_PROFILE": "", "AWS_DEFAULT_PROFILE": "", "AWS_DEFAULTS_MODE": "",
	} {
		t.Setenv(name, value)
	}
	ca := newAuthority(t)
	address, latest := bearerBroker(t, kfake.TLS(serving(issue(t, &ca), nil)))
	security := cluster.Security{SASLMechanism: "aws-msk-iam", AWSRegion: "eu-west-1"}
	wantRefusal(t, connect(t, security, address).RequireTopics(kafkatest.Context(t), "posts"), "TLS certificate is not trusted")

	security.CAFile = ca.certFile
	kafkatest.Must(t, connect(t, security, address).RequireTopics(kafkatest.Context(t), "posts"))

	signed, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(latest(), "n,,\x01auth=Bearer "), "\x01"))
	kafkatest.Must(t, err)
	for _, part := range []string{"Action=kafka-cluster%3AConnect", "X-Amz-Credential=MADEUPKEY", "eu-west-1%2Fkafka-cluster", "X-Amz-Signature="} {
		if !strings.Contains(string(signed), part) {
			t.Errorf("the token is %s, without %s", signed, part)
		}
	}
}
