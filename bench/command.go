package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// command prepares a run of an instance's binary, with that instance's settings.
func (b *benchmark) command(ctx context.Context, server *instance, output io.Writer, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, server.binary, args...)
	command.Env = b.environment(server)
	command.Stdout = output
	return command
}

// runCommand runs a command to its end, and returns its peak memory in MB.
func runCommand(command *exec.Cmd) (float64, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	if err := command.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()

	// The peak is read while the command runs, since the one that Wait reports includes this process's own memory,
	// from before the exec.
	var peak float64
	for {
		select {
		case err := <-ended:
			if err != nil {
				return peak, fmt.Errorf("%s: %w: %.1000s", command.Args[1], err, &stderr)
			}
			return peak, nil
		case <-time.After(20 * time.Millisecond):
			current, _ := readMegabytes(command.Process.Pid, peakMemory) // It fails once the command has ended.
			peak = max(peak, current)
		}
	}
}

// markCounter counts how often a byte is written to it.
type markCounter struct {
	mark  byte
	found int
}

func (c *markCounter) Write(text []byte) (int, error) {
	c.found += bytes.Count(text, []byte{c.mark})
	return len(text), nil
}
