// Command suasion finds persuasion techniques, argument structure and plausible
// clarifications in streams of text.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	paceCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal drains; a second one kills.
	context.AfterFunc(ctx, stop)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "suasion:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "suasion",
		Short:         "Find persuasion techniques, argument structure and plausible clarifications in streams of text",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		runCommand(), serveCommand(), replayCommand(), redriveCommand(), scoreCommand(), checkCommand(), demoCommand(), brokerCommand(),
		importCommand(), encodeCommand(), evalCommand(), compareCommand(), calibrateCommand(), benchCommand(), versionCommand(),
	)
	return root
}
