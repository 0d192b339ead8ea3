package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http/cookiejar"
	"os"
	"strings"
	"time"
)

// stepKind is the interface through which a step goes.
type stepKind string

const (
	queryStep        stepKind = "query"
	mutationStep     stepKind = "mutation"
	subscriptionStep stepKind = "subscription"
	httpStep         stepKind = "HTTP"
	commandStep      stepKind = "waypost"
)

// step is one call that the wide section times. Its texts can name values as ${name}: those of wide_values.go, and
// those that earlier steps of its case have kept.
type step struct {
	kind stepKind
	// call is a root field with its arguments, a method with a path, or a command's arguments.
	call string
	// body is the fields to select, a request's body, or a command's input.
	body string

	// events is how many messages or lines to wait for, in a step that would otherwise never end.
	events int
	// isByPerson sends the cookie that an earlier step has got, in place of the key.
	isByPerson bool
	keeps      []keep
}

// keep takes a value from an answer: the text between a prefix and the next quotation mark.
type keep struct {
	name   string
	prefix string
	// isList takes every such text, as a list.
	isList bool
}

func query(call, fields string) step { return step{kind: queryStep, call: call, body: fields} }

func mutation(call, fields string) step {
	return step{kind: mutationStep, call: call, body: fields + " userErrors { message }"}
}

func subscription(call, fields string, events int) step {
	return step{kind: subscriptionStep, call: call, body: fields, events: events}
}

func request(call string) step { return step{kind: httpStep, call: call} }
func command(call string) step { return step{kind: commandStep, call: call} }

func (s step) sending(body string) step {
	s.body = body
	return s
}

func (s step) untilLine(line int) step {
	s.events = line
	return s
}

func (s step) byPerson() step {
	s.isByPerson = true
	return s
}

// keeping keeps the first text with a key in the answer.
func (s step) keeping(name, key string) step { return s.keepingAfter(name, `"`+key+`":"`) }

func (s step) keepingAfter(name, prefix string) step {
	s.keeps = append(s.keeps, keep{name: name, prefix: prefix})
	return s
}

// keepingAll keeps every text with a key in the answer.
func (s step) keepingAll(name, key string) step {
	s.keeps = append(s.keeps, keep{name: name, prefix: `"` + key + `":"`, isList: true})
	return s
}

// label names the step in the report.
func (s step) label() string {
	label := strings.Join(strings.Fields(s.call), " ")
	if s.kind == commandStep {
		label = "waypost " + label
	}
	if s.kind == subscriptionStep {
		label = "subscription " + label
	}
	return "`" + os.Expand(label, strings.ToUpper) + "`"
}

// document is the GraphQL operation of a query, mutation or subscription.
func (s step) document() string {
	if s.body == "" {
		return fmt.Sprintf("%s { %s }", s.kind, s.call)
	}
	return fmt.Sprintf("%s { %s { %s } }", s.kind, s.call, s.body)
}

// stepRunner runs the steps of one case on an instance.
type stepRunner struct {
	bench  *benchmark
	server *instance
	person client
	// values has the text for each ${name}.
	values map[string]string
}

func (b *benchmark) newStepRunner(server *instance) *stepRunner {
	cookies, _ := cookiejar.New(nil) // It cannot fail without options.
	person := client{address: server.address, cookies: cookies}
	return &stepRunner{bench: b, server: server, person: person, values: b.wideValues(server)}
}

// run times a step, and keeps its values.
func (r *stepRunner) run(ctx context.Context, s step) (time.Duration, error) {
	s.call = os.Expand(s.call, r.value)
	s.body = os.Expand(s.body, r.value)

	began := time.Now()
	answer, err := r.answer(ctx, s)
	took := time.Since(began)
	if err != nil {
		return took, err
	}

	for _, wanted := range s.keeps {
		found := stringsAfter(answer, wanted.prefix)
		if len(found) == 0 {
			return took, fmt.Errorf("the answer has no %s: %.300s", wanted.prefix, answer)
		}
		r.values[wanted.name] = found[0]
		if wanted.isList {
			r.values[wanted.name] = listOf(found)
		}
	}
	return took, nil
}

func (r *stepRunner) value(name string) string {
	if makeUp, isNew := newValues[name]; isNew {
		return makeUp(r.server)
	}
	return r.values[name]
}

func (r *stepRunner) answer(ctx context.Context, s step) ([]byte, error) {
	caller := r.server.api
	if s.isByPerson {
		caller = r.person
	}

	switch s.kind {
	case httpStep:
		method, path, _ := strings.Cut(s.call, " ")
		var answer answerStart
		err := caller.send(ctx, method, path, []byte(s.body), &answer)
		return answer.kept, err
	case commandStep:
		return r.runCommand(ctx, s)
	case subscriptionStep:
		socket, err := caller.openSocket(ctx, subscribeMessages(s.document(), 1))
		if err != nil {
			return nil, err
		}
		defer socket.Close()
		return nil, expectMessages(socket, "next", s.events)
	default:
		return caller.graphQL(ctx, s.document())
	}
}

func (r *stepRunner) runCommand(ctx context.Context, s step) ([]byte, error) {
	ctx, stop := context.WithTimeout(ctx, timeout)
	defer stop()

	output := answerStart{wantedLines: s.events, onWantedLines: stop}
	command := r.bench.command(ctx, r.server, &output, strings.Fields(s.call)...)
	command.Stdin = strings.NewReader(s.body)
	_, err := runCommand(command)
	if s.events > 0 && errors.Is(ctx.Err(), context.Canceled) {
		return output.kept, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w %.1000s", err, output.kept)
	}
	return output.kept, nil
}

// answerStart keeps the first megabyte that is written to it, since an export can have gigabytes.
type answerStart struct {
	kept []byte
	// onWantedLines is called once wantedLines lines are kept, unless that is 0.
	wantedLines   int
	onWantedLines func()
}

func (a *answerStart) Write(text []byte) (int, error) {
	if len(a.kept) < 1<<20 {
		a.kept = append(a.kept, text...)
	}
	if a.wantedLines > 0 && bytes.Count(a.kept, []byte("\n")) >= a.wantedLines {
		a.onWantedLines()
	}
	return len(text), nil
}
