package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/service"
	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/pipeline"
)

const defaultServePort = "8080"

func serveCommand() *cobra.Command {
	defaults := config.Defaults()
	defaults.Listen = defaultServePort
	cmd := withDefaults(&cobra.Command{
		Use:     "serve",
		Short:   "Score posts over HTTP, with no Kafka, until stopped; SIGHUP reloads the models",
		Example: "  suasion serve --listen 8080\n  curl localhost:8080/v1/score -d '{\"text\": \"Only a traitor would doubt him.\"}'",
		Args:    cobra.NoArgs,
	}, defaults, serve, config.Posts, config.Models, config.Monitoring, config.Serving)
	cmd.Flags().Lookup("listen").Usage = "port for /v1/score, /metrics, /healthz and /readyz; on loopback unless a host is named, as in 0.0.0.0:8080"
	cmd.Flags().Lookup("flag-above").Hidden = true
	cmd.Flags().Duration("drain-timeout", defaults.DrainTimeout, "time to finish requests at a stop; at most 25s")
	return cmd
}

func serve(cmd *cobra.Command, settings config.Settings, _ []string) error {
	token, err := bearerToken(settings)
	if err != nil {
		return err
	}
	settings.Listen = cmp.Or(settings.Listen, defaultServePort)
	// The settings may be run's too, but a request has no key and no Avro, and a draft no id.
	options := optionsOf(settings)
	options.Input.IDFromKey, options.Input.IDOptional = false, true
	options.FlagAbove = nil // there is no topic, and callers have the priority
	return withReloads(cmd, options, func(p *pipeline.Pipeline, metrics *monitor.Metrics, log *zap.Logger) error {
		return service.Serve(cmd.Context(), settings, token, p, metrics, log)
	})
}

var headerWord = regexp.MustCompile(`^[!-~]+$`)

// bearerToken refuses an empty token, which would leave open a server that was meant to be closed.
func bearerToken(s config.Settings) (string, error) {
	if _, inEnvironment := os.LookupEnv("SUASION_BEARER_TOKEN"); !inEnvironment && s.BearerToken == "" && s.BearerTokenFile == "" {
		return "", nil
	}
	token, err := config.Secret(s.BearerToken, s.BearerTokenFile)
	if err != nil {
		return "", fmt.Errorf("bearer_token_file: %w", err)
	}
	if token = strings.TrimSpace(token); !headerWord.MatchString(token) {
		return "", errors.New("the token in bearer_token_file or SUASION_BEARER_TOKEN must be one word of ASCII, and not empty")
	}
	return token, nil
}
