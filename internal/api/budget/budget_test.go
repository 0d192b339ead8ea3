package budget

import (
	"context"
	"testing"

	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/models"
)

func codeOf(err error) models.ErrorCode {
	if err == nil {
		return ""
	}
	return models.AsError(err).Code
}

func TestLargeCallsWaitForOneAnotherButNotSmallOnesForThem(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	budget := New()
	hog, large, small := budget.Lease(), budget.Lease(), budget.Lease()
	for _, step := range []struct {
		what string
		got  error
		want models.ErrorCode
	}{
		{"all that one call may have", hog.Take(cancelled, maxCallBytes), ""},
		{"a byte more", hog.Take(cancelled, 1), models.Invalid},
		{"a second large call", large.Take(cancelled, slotBytes+1), models.Unavailable},
		{"a small call", small.Take(cancelled, slotBytes), ""},
	} {
		if codeOf(step.got) != step.want {
			t.Errorf("%s: got %v, want %q", step.what, step.got, step.want)
		}
	}
	go hog.Release()
	if err := large.Take(t.Context(), maxCallBytes); err != nil {
		t.Errorf("after the first call ended: %v", err)
	}
}

func TestSubscriptionsHaveAPoolOfTheirOwn(t *testing.T) {
	budget := New()
	first, second := budget.Lease(), budget.Lease()
	if err := first.Take(t.Context(), maxCallBytes); err != nil {
		t.Fatal(err)
	}
	err := first.Keep(t.Context(), subscriptionBytesPerWorkspace)
	if err != nil || second.Take(t.Context(), maxCallBytes) != nil {
		t.Error("a subscription still holds what it took to start")
	}
	if second.Keep(t.Context(), 1) == nil {
		t.Error("a subscription fitted in a full pool")
	}
	first.Release()
	if second.Keep(t.Context(), 1) != nil {
		t.Error("an ended subscription still holds its memory")
	}
}

func TestACallThatOutgrowsItsSlotFreesItForAnother(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	budget := New()
	var last *Lease
	for range slotsPerWorkspace {
		last = budget.Lease()
		if err := last.Take(cancelled, 1); err != nil {
			t.Fatal(err)
		}
	}

	if err := budget.Lease().Take(cancelled, 1); codeOf(err) != models.Unavailable {
		t.Errorf("with all slots taken, a call got %v", err)
	}
	if err := last.Take(cancelled, slotBytes); err != nil {
		t.Fatal(err)
	}
	if err := budget.Lease().Take(cancelled, 1); err != nil {
		t.Errorf("with a slot free again, a call got %v", err)
	}
}

func TestACallInTheLargePoolGrowsUntilThePoolIsFull(t *testing.T) {
	budget := New()
	first := budget.Lease()
	second := budget.Lease()
	if first.Take(t.Context(), admitBelow-1) != nil || second.Take(t.Context(), admitBelow) != nil {
		t.Fatal("two calls did not fit in the large pool")
	}

	if err := second.Take(t.Context(), largeBytesPerWorkspace-2*admitBelow+1); err != nil {
		t.Errorf("filling the pool: %v", err)
	}
	if err := first.Take(t.Context(), 1); codeOf(err) != models.Unavailable {
		t.Errorf("in a full pool, a call got %v", err)
	}
	second.Release()
	if err := first.Take(t.Context(), 1); err != nil {
		t.Errorf("after the other call ended: %v", err)
	}
}

func TestAWorkspaceThatHasAllItCanGetLeavesRoomInEachPartForAnother(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	heavy := fair.WithWorkspace(cancelled, 1)
	neighbour := fair.WithWorkspace(cancelled, 2)
	budget := New()

	for part, take := range map[string]func(context.Context) error{
		"slots":          func(ctx context.Context) error { return budget.Lease().Take(ctx, 1) },
		"the large pool": func(ctx context.Context) error { return budget.Lease().Take(ctx, 32<<20) },
		"subscriptions":  func(ctx context.Context) error { return budget.Lease().Keep(ctx, 1<<20) },
	} {
		var err error
		for err == nil {
			err = take(heavy)
		}
		if err := take(neighbour); err != nil {
			t.Errorf("%s: %v", part, err)
		}
	}
}
