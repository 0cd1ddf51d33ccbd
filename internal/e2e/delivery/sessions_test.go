//go:build kafka

package delivery_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/suasion/suasion/internal/e2e/rig"
)

// tokenLife is short enough that a run needs more than one token.
const tokenLife = 2 * rig.SessionLife

// Only Apache Kafka enforces a session's life and validates a JWT.
func TestSessionsThatExpire(t *testing.T) {
	t.Parallel()
	kafka, err := rig.NewApache(1, rig.Expiring)
	rig.Must(t, err)
	t.Cleanup(kafka.Close)
	rig.Must(t, kafka.Start())
	issuer := kafka.Certificates().Issuer
	// The test's own client uses the open listener.
	through := "--brokers=" + kafka.Endpoint(rig.Expiring).Brokers[0]

	for name, flags := range map[string]func(*testing.T) []string{
		"SCRAM":              func(t *testing.T) []string { return login(t, "scram-sha-256", rig.Password) },
		"client credentials": func(t *testing.T) []string { return clientCredentials(t, issuer) },
		"a token file":       func(t *testing.T) []string { return renewedTokenFile(t, issuer) },
	} {
		t.Run("are renewed unnoticed with "+name, func(t *testing.T) {
			site := newSiteAt(t, kafka.Endpoint(rig.Plaintext))
			site.CreateAll(2)
			feed := rig.NewFeed(site.Input, 2, 1)
			service := site.Run(append(flags(t), through)...)
			site.Produce(feed.Posts(10)...)
			site.AwaitCaughtUp(service)

			// A new cluster's first requests are retried while it makes its offsets topic.
			started := len(service.Log())
			for end := time.Now().Add(3 * rig.SessionLife); time.Now().Before(end); time.Sleep(200 * time.Millisecond) {
				site.Produce(feed.Posts(5)...)
			}
			site.Finish(service)

			rig.Must(t, site.Audit().ExactlyOnce())
			for _, sign := range []string{`"warn"`, `"error"`, "joined the group"} {
				if strings.Contains(service.Log()[started:], sign) {
					t.Errorf("the log has %s", sign)
				}
			}
			wantNoToken(t, service)
		})
	}

	for name, token := range map[string]string{
		"an expired token":             issuer.Token(rig.TokenAudience, -time.Hour),
		"a token for another audience": issuer.Token("billing", time.Hour),
	} {
		t.Run("are refused for "+name, func(t *testing.T) {
			site, file := newSiteAt(t, kafka.Endpoint(rig.Plaintext)), filepath.Join(t.TempDir(), "token")
			rig.Must(t, os.WriteFile(file, []byte(token), 0o600))
			service := site.Run(through, "--sasl-mechanism=oauthbearer", "--oauth-token-file", file, "--connect-wait=1h")
			if code := service.Wait(); code != 1 || !strings.Contains(service.Log(), "cannot log in to Kafka") {
				t.Errorf("exit code %d; want 1, and a refused login", code)
			}
			wantNoToken(t, service)
		})
	}
}

func wantNoToken(t *testing.T, service *rig.Service) {
	t.Helper()
	wantNoPassword(t, service.Log())
	if strings.Contains(service.Log(), "eyJ") { // how every JWT starts
		t.Error("a token was printed")
	}
}

func clientCredentials(t *testing.T, issuer *rig.Issuer) []string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id, secret, _ := r.BasicAuth(); id != rig.Username || secret != rig.Password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token":%q,"expires_in":%.0f}`, issuer.Token(r.FormValue("audience"), tokenLife), tokenLife.Seconds())
	}))
	t.Cleanup(server.Close)
	secret := filepath.Join(t.TempDir(), "secret")
	rig.Must(t, os.WriteFile(secret, []byte(rig.Password+"\n"), 0o600))
	return []string{
		"--sasl-mechanism=oauthbearer", "--oauth-token-url", server.URL, "--oauth-client-id", rig.Username, "--oauth-client-secret-file", secret,
		"--oauth-audience", rig.TokenAudience, "--oauth-extensions=logicalCluster=lkc-1,identityPoolId=pool-2",
	}
}

// renewedTokenFile replaces the file whole, as Kubernetes does a projected token.
func renewedTokenFile(t *testing.T, issuer *rig.Issuer) []string {
	file := filepath.Join(t.TempDir(), "token")
	renew := func() error {
		return errors.Join(os.WriteFile(file+".new", []byte(issuer.Token(rig.TokenAudience, tokenLife)), 0o600), os.Rename(file+".new", file))
	}
	rig.Must(t, renew())
	var renewing sync.WaitGroup
	t.Cleanup(renewing.Wait)
	renewing.Go(func() {
		for ticks := time.Tick(time.Second); t.Context().Err() == nil; <-ticks {
			if err := renew(); err != nil {
				t.Error(err)
			}
		}
	})
	return []string{"--sasl-mechanism=oauthbearer", "--oauth-token-file", file}
}
