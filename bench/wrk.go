package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// visitorConnections is how many connections ask for redirects at once.
const visitorConnections = 64

//go:embed wrk.lua
var wrkScript []byte

// wrk loads a server for one round, as fast as it answers. wrk.lua describes the script's arguments.
// It fails if any request does.
func (b *benchmark) wrk(
	ctx context.Context, address string, connections int, scriptArgs ...string,
) (roundResult, error) {
	script := filepath.Join(b.dir, "wrk.lua")
	if err := os.WriteFile(script, wrkScript, 0o600); err != nil {
		return roundResult{}, err
	}

	flags := []string{
		"--threads=2",
		"--connections=" + strconv.Itoa(connections),
		fmt.Sprintf("--duration=%.0fs", b.roundTime.Seconds()),
		"--timeout=30s",
		"--script=" + script,
		"http://" + address,
		"--",
	}
	seed := strconv.Itoa(rand.IntN(1e9))
	output, err := exec.CommandContext(ctx, "wrk", slices.Concat(flags, scriptArgs, []string{seed})...).CombinedOutput()
	if err != nil {
		return roundResult{}, fmt.Errorf("wrk (which make bench installs): %w\n%s", err, output)
	}

	var result roundResult
	var failures, microseconds int64
	_, figures, _ := strings.Cut(string(output), "RESULT")
	_, err = fmt.Sscan(figures, &result.sent, &result.answered, &failures, &microseconds)
	if err != nil || failures > 0 || result.answered == 0 {
		return result, fmt.Errorf("requests to %s failed:\n%s", address, output)
	}
	result.took = time.Duration(microseconds) * time.Microsecond
	return result, nil
}

// visit has wrk ask a server for random codes of an instance, as the made-up visitors.
func (b *benchmark) visit(ctx context.Context, address string, codesOf *instance) (roundResult, error) {
	// Each code has seven characters, so the file needs nothing between them.
	var codes bytes.Buffer
	for _, link := range codesOf.links {
		codes.WriteString(link.Code)
	}
	codesFile := filepath.Join(b.dir, "codes")
	if err := os.WriteFile(codesFile, codes.Bytes(), 0o600); err != nil {
		return roundResult{}, err
	}
	return b.wrk(ctx, address, visitorConnections, "visit", codesFile, b.visitorsFile())
}
