package cli

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"testing"

	"github.com/waypost/waypost/client"
)

// parse returns the commands' flags as these arguments set them.
func parse(arguments ...string) (*commands, error) {
	parsed := &commands{}
	_, err := newParser(parsed).Parse(arguments)
	return parsed, err
}

func TestAnEmptyVariableIsTheDefaultOfANumberAndEmptiesAList(t *testing.T) {
	for _, name := range []string{"WAYPOST_RETENTION_DAYS", "WAYPOST_CACHE_MIB", "WAYPOST_COUNTRY_HEADERS"} {
		t.Setenv(name, "")
	}
	parsed, err := parse("serve")
	if err != nil {
		t.Fatal(err)
	}
	if serve := parsed.Serve; serve.CacheMiB != 256 || serve.RetentionDays != 0 || len(serve.CountryHeaders) != 0 {
		t.Errorf("got %+v", serve)
	}
}

func TestEachKindOfFailureHasItsExitCode(t *testing.T) {
	for name, test := range map[string]struct {
		err  error
		want int
	}{
		"a closed pipe":     {fmt.Errorf("write: %w", syscall.EPIPE), 0},
		"a missing link":    {&client.Error{Code: client.NotFound}, 1},
		"any other error":   {errors.New("the disk is full"), 1},
		"a wrong flag":      {usagef("wrong"), 2},
		"a refused value":   {&client.Error{Code: client.Invalid}, 2},
		"a large file":      {&client.Error{Code: client.TooLarge}, 2},
		"a wrong key":       {&client.Error{Code: client.Unauthenticated}, 3},
		"a missing scope":   {&client.Error{Code: client.Forbidden}, 3},
		"no answer":         {&client.Error{Code: client.Unreachable}, 4},
		"another server":    {&client.Error{Code: client.BadAnswer}, 4},
		"an outage":         {&client.Error{Code: client.Unavailable}, 4},
		"a rate limit":      {&client.Error{Code: client.RateLimited}, 4},
		"an expired cursor": {&client.Error{Code: client.CursorExpired}, 5},
		"a signal in a wait": {
			fmt.Errorf("%w, after: %w", context.Canceled, &client.Error{Code: client.Unavailable}), 130,
		},
	} {
		if got := toExitError(test.err).code; got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestAnImportsOptionsAreShownAsFlagsThatAreReadyToPaste(t *testing.T) {
	got := withOptions("It is unclear.", []string{"date_order=dmy", "column=url=Long link", "register_domains=true"})
	const want = "It is unclear; try --date-order=dmy or --column='url=Long link' or --register-domains"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
