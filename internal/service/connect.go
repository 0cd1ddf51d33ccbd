package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/producer"
)

const connectPause = 500 * time.Millisecond

// OutputTopics lists the topics that running the tasks writes to. Here and below, tasks is as from Pipeline.Outputs.
func OutputTopics(prefix string, tasks []string) []string {
	topics := producer.Topics{Prefix: prefix}
	var names []string
	for _, task := range tasks {
		names = append(names, topics.Task(task))
	}
	return append(names, topics.Skipped(), topics.Dead())
}

// RefuseLoop fails if a task would publish to an input topic. Only the models know the tasks' names, so the settings alone cannot tell.
func RefuseLoop(settings config.Settings, tasks []string) error {
	var faults config.Faults
	for _, task := range tasks {
		topic := producer.Topics{Prefix: settings.OutputPrefix}.Task(task)
		faults.Require(!slices.Contains(settings.Topics, topic), "topic", topic, config.NoOutputTopic)
	}
	return errors.Join(faults...)
}

// NewCluster applies the security settings. It connects to nothing yet.
func NewCluster(settings config.Settings) (*cluster.Cluster, error) {
	password, err := config.Secret(settings.SASLPassword, settings.SASLPasswordFile)
	if err != nil {
		return nil, fmt.Errorf("sasl_password_file: %w", err)
	}
	secret, err := config.Secret(settings.OAuthClientSecret, settings.OAuthClientSecretFile)
	if err != nil {
		return nil, fmt.Errorf("oauth_client_secret_file: %w", err)
	}
	return cluster.NewSecure(settings.Brokers, cluster.Security{
		TLS: settings.TLS, CAFile: settings.TLSCAFile, CertFile: settings.TLSCertFile, KeyFile: settings.TLSKeyFile,
		SASLMechanism: settings.SASLMechanism, Username: settings.SASLUsername, Password: password, AWSRegion: settings.AWSRegion,
		OAuth: cluster.OAuth{
			TokenFile: settings.OAuthTokenFile, TokenURL: settings.OAuthTokenURL, ClientID: settings.OAuthClientID, ClientSecret: secret,
			Scopes: settings.OAuthScopes, Audience: settings.OAuthAudience, CAFile: settings.OAuthCAFile, Extensions: settings.OAuthExtensions,
		},
	})
}

// Connect returns once Kafka answers and has the input topics and the tasks'
// output topics. The caller closes the cluster.
func Connect(ctx context.Context, settings config.Settings, tasks []string, log *zap.Logger) (*cluster.Cluster, error) {
	if err := RefuseLoop(settings, tasks); err != nil {
		return nil, err
	}
	c, err := NewCluster(settings)
	if err != nil {
		return nil, err
	}
	outputs := OutputTopics(settings.OutputPrefix, tasks)
	if !settings.CreateTopics {
		err = awaitTopics(ctx, c, slices.Concat(settings.Topics, outputs), settings.ConnectWait, log)
		err = HintAtCreating(err, outputs)
	} else if err = awaitTopics(ctx, c, settings.Topics, settings.ConnectWait, log); err == nil {
		// Never an input topic: a mistyped one would look like a quiet stream.
		err = createOutputs(ctx, c, settings, outputs)
	}
	var warnings []string
	if err == nil {
		warnings, err = InspectOutputs(ctx, c, settings, outputs)
	}
	if settings.CreateTopics { // whoever makes the topics by other means has `check` for this
		for _, warning := range warnings {
			log.Warn("an output topic may keep deleted posts", zap.String("finding", warning))
		}
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// HintAtCreating suggests --create-topics in an error about missing output topics.
func HintAtCreating(err error, outputs []string) error {
	missing, ok := errors.AsType[*cluster.MissingTopicsError](err)
	if ok && slices.ContainsFunc(missing.Topics, func(topic string) bool { return slices.Contains(outputs, topic) }) {
		return fmt.Errorf("%w; --create-topics makes the output topics", err)
	}
	return err
}

func awaitTopics(ctx context.Context, c *cluster.Cluster, topics []string, wait time.Duration, log *zap.Logger) error {
	deadline := time.Now().Add(wait)
	for first := true; ; first = false {
		err := c.RequireTopics(ctx, topics...)
		if err == nil || !cluster.IsUnreachable(err) || !time.Now().Before(deadline) {
			return err
		}
		if first {
			log.Warn("waiting for Kafka", zap.Duration("connect_wait", wait), zap.Error(err))
		}
		select {
		case <-time.After(connectPause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
