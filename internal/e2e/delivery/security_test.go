package delivery_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/e2e/rig"
)

func trust(c *rig.Certificates) []string { return []string{"--tls-ca-file", c.CAFile} }

func identify(c *rig.Certificates) []string {
	return []string{"--tls-cert-file", c.ClientCertFile, "--tls-key-file", c.ClientKeyFile}
}

// login keeps the password in a file, as an editor would leave it.
func login(t *testing.T, mechanism, password string) []string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "password")
	rig.Must(t, os.WriteFile(file, []byte(password+"\n"), 0o600))
	return []string{"--sasl-mechanism", mechanism, "--sasl-username", rig.Username, "--sasl-password-file", file}
}

func wantNoPassword(t *testing.T, printed ...string) {
	t.Helper()
	if strings.Contains(strings.Join(printed, "\n"), rig.Password) {
		t.Error("the password was printed")
	}
}

func TestSecureListenersCarryTheWholeJob(t *testing.T) {
	t.Parallel()
	ours := shared.Certificates()
	for name, c := range map[string]struct {
		listener   rig.Listener
		flags, env []string
	}{
		"TLS":                    {listener: rig.TLS, flags: trust(ours)},
		"mutual TLS":             {listener: rig.MutualTLS, flags: slices.Concat(trust(ours), identify(ours))},
		"PLAIN":                  {listener: rig.SASL, flags: login(t, "plain", rig.Password)},
		"SCRAM-SHA-256":          {listener: rig.SASL, flags: login(t, "scram-sha-256", rig.Password)},
		"SCRAM-SHA-512 over TLS": {listener: rig.SASLOverTLS, flags: slices.Concat(trust(ours), login(t, "scram-sha-512", rig.Password))},
		"PLAIN over TLS from the environment": {listener: rig.SASLOverTLS, flags: trust(ours), env: []string{
			"SUASION_SASL_MECHANISM=plain", "SUASION_SASL_USERNAME=" + rig.Username, "SUASION_SASL_PASSWORD=" + rig.Password,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			site := newSiteAt(t, shared.Endpoint(c.listener))
			site.Env = c.env
			site.Create(2, nil, site.Input)
			site.Produce(rig.NewFeed(site.Input, 2, 1).Mixed(50)...)

			service := site.Run(append(c.flags, "--create-topics")...)
			site.AwaitCaughtUp(service)
			_, metrics := service.Get("/metrics")
			service.Stop()
			rig.Must(t, site.Audit().ExactlyOnce())

			check := site.Command(append([]string{"check"}, c.flags...)...)
			check.Succeed()
			wantNoPassword(t, service.Log(), service.Stdout(), metrics, check.Log(), check.Stdout())
		})
	}
}

func TestWrongSecuritySettingsEndTheRunWithTheirCause(t *testing.T) {
	t.Parallel()
	// It contains the right one, so that one search finds either.
	const wrongPassword = rig.Password + "-mistyped"
	ours := shared.Certificates()
	others, err := rig.NewCertificates(t.TempDir())
	rig.Must(t, err)

	for name, c := range map[string]struct {
		listener rig.Listener
		flags    []string
		advice   string
	}{
		"plain text to TLS":     {rig.TLS, nil, "turn TLS on"},
		"TLS to plain text":     {rig.Plaintext, trust(ours), "turn TLS off"},
		"unknown authority":     {rig.TLS, trust(others), "not trusted"},
		"no client certificate": {rig.MutualTLS, trust(ours), "requires a TLS client certificate"},
		"foreign certificate":   {rig.MutualTLS, slices.Concat(trust(ours), identify(others)), "refused the TLS client certificate"},
		"no login":              {rig.SASL, nil, "requires SASL"},
		"wrong PLAIN password":  {rig.SASL, login(t, "plain", wrongPassword), "check the user name and password"},
		"wrong SCRAM password":  {rig.SASLOverTLS, slices.Concat(trust(ours), login(t, "scram-sha-512", wrongPassword)), "check the user name and password"},
		"login where none is":   {rig.Plaintext, login(t, "plain", rig.Password), "SASL"},
	} {
		t.Run(name, func(t *testing.T) {
			// A long wait for the broker must not apply to what waiting cannot fix.
			service := newSiteAt(t, shared.Endpoint(c.listener)).Run(append(c.flags, "--connect-wait", "1h")...)
			if code := service.Wait(); code != 1 || !strings.Contains(service.Log(), c.advice) {
				t.Errorf("exit code %d; want 1, and the words %q", code, c.advice)
			}
			wantNoPassword(t, service.Log(), service.Stdout())
		})
	}
}
