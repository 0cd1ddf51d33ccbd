package service

import (
	"context"

	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cluster"
)

// ConnectToInput is Connect for a command that only reads. It neither needs nor creates an output topic.
func ConnectToInput(ctx context.Context, settings config.Settings, log *zap.Logger) (*cluster.Cluster, error) {
	c, err := NewCluster(settings)
	if err != nil {
		return nil, err
	}
	if err := awaitTopics(ctx, c, settings.Topics, settings.ConnectWait, log); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}
