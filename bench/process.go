package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/waypost/waypost/internal/testkit/pgtest"
)

// timeout limits every wait.
const timeout = 3 * time.Minute

// process is a server that the benchmark runs on loopback.
type process struct {
	address string
	command *exec.Cmd
	exited  chan struct{}
}

// readiness is a path, and the status with which a server answers it once it is ready.
type readiness struct {
	path   string
	status int
}

func freeAddress() (string, error) {
	port, err := pgtest.FreePort()
	return "127.0.0.1:" + strconv.Itoa(port), err
}

// launch runs a server that listens at the address, and waits until it is ready. It is stopped when the run ends.
func (b *benchmark) launch(ctx context.Context, command *exec.Cmd, address string, ready readiness) (*process, error) {
	command.Stdout = b.log
	command.Stderr = b.log
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("%w; make bench installs what is missing", err)
	}

	server := &process{address: address, command: command, exited: make(chan struct{})}
	b.processes = append(b.processes, server)
	go func() {
		_ = command.Wait() // If it ends too early, the next request to it fails.
		close(server.exited)
	}()

	err := waitUntil(ctx, command.Path+" is ready", func() (bool, error) {
		select {
		case <-server.exited:
			output, _ := os.ReadFile(b.log.Name())
			return false, fmt.Errorf("%s has exited:\n%s", command.Path, output[max(0, len(output)-2000):])
		default:
			return server.answers(ready), nil
		}
	})
	return server, err
}

func (p *process) answers(ready readiness) bool {
	response, err := http.Get("http://" + p.address + ready.path)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == ready.status
}

func (p *process) pid() int { return p.command.Process.Pid }

// stop ends the server and waits for it. It may be called more than once.
func (p *process) stop() {
	_ = p.command.Process.Signal(syscall.SIGTERM) // It fails only if the process has gone.
	<-p.exited
}

// memoryFigure names a line of /proc/PID/status.
type memoryFigure string

const (
	residentMemory memoryFigure = "VmRSS"
	peakMemory     memoryFigure = "VmHWM"
)

func readMegabytes(pid int, figure memoryFigure) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, fmt.Errorf("the benchmark needs Linux's /proc: %w", err)
	}

	_, rest, _ := strings.Cut(string(status), string(figure)+":")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes * 1024 / 1e6, err
}

// processorTime returns the time that a process has spent on the processor, with that of all its children.
func processorTime(pid int) time.Duration {
	// A process that has just ended counts as none. Its time goes to its parent.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, rest, found := strings.Cut(string(stat), ") ")
	if !found {
		return 0
	}

	// These four fields count hundredths of a second: its own in user and kernel mode, and those of ended children.
	var total time.Duration
	for _, field := range strings.Fields(rest)[11:15] {
		ticks, _ := strconv.Atoi(field)
		total += time.Duration(ticks) * 10 * time.Millisecond
	}

	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for field := range strings.FieldsSeq(string(children)) {
		child, _ := strconv.Atoi(field)
		total += processorTime(child)
	}
	return total
}

// pause waits for a time, unless the run is interrupted.
func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// waitUntil asks holds again and again until it reports true or fails, or the timeout passes.
func waitUntil(ctx context.Context, what string, holds func() (bool, error)) error {
	deadline := time.Now().Add(timeout)
	for ctx.Err() == nil {
		if ok, err := holds(); ok || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return errors.New("gave up waiting until " + what)
		}
		time.Sleep(5 * time.Millisecond)
	}
	return ctx.Err()
}
