package link

import (
	"context"
	"iter"

	"github.com/waypost/waypost/internal/link/codebook"
)

// Weight estimates how long storing something holds the link log's lock, for which all workspaces wait.
// One unit is about what a byte of text takes.
type Weight int

// MaxWeight is what one transaction may store. That is some 2,000 usual links, or a tenth of a second of any others.
const MaxWeight Weight = 3 << 20

const (
	// linkWeight is that of a link's rows, without its texts and tags.
	linkWeight Weight = 1000
	// tagWeight allows for a tag that does not exist yet.
	tagWeight Weight = 250
	// ownURLWeight is that of following a URL on this instance, to see that it makes no loop.
	ownURLWeight Weight = 15_000
)

// Weigh returns the weight of the link that a draft would make.
func (s *Service) Weigh(draft *Draft) Weight {
	// The destination and the title are stored twice, the second time for searches.
	textBytes := 2*len(draft.Destination) + len(draft.Behaviour.Encode())
	if draft.Title != nil {
		textBytes += 2 * len(*draft.Title)
	}
	weight := linkWeight + Weight(textBytes) + tagWeight*Weight(len(draft.Tags))

	domains := s.db.Monitor.Domains()
	for _, url := range draft.urls() {
		if _, isOwn := codebook.OwnAddress(domains, s.config.Base, url.URL); isOwn {
			weight += ownURLWeight
		}
	}
	return weight
}

func draftWeight(draft *Draft) Weight { return draft.weight }

func totalWeight(drafts []*Draft) Weight {
	var total Weight
	for _, draft := range drafts {
		total += draft.weight
	}
	return total
}

// writeInParts calls write for each part of a list, until one fails. Other workspaces write between the parts.
// Once the first is written, the others follow even if the caller hangs up, so that only an outage leaves a call half
// done. Each write has a timeout of its own.
func writeInParts[Item any](
	ctx context.Context, parts iter.Seq[[]Item], write func(context.Context, []Item) error,
) error {
	uncancelled := context.WithoutCancel(ctx)
	for part := range parts {
		if err := write(ctx, part); err != nil {
			return err
		}
		ctx = uncancelled
	}
	return nil
}

// inParts cuts a list into as few parts as keep to a weight. An item that is heavier by itself has a part of its own.
// An empty list is one part.
func inParts[Item any](items []Item, limit Weight, weightOf func(Item) Weight) iter.Seq[[]Item] {
	return func(yield func([]Item) bool) {
		start := 0
		var total Weight
		for i, item := range items {
			weight := weightOf(item)
			if i > start && total+weight > limit {
				if !yield(items[start:i]) {
					return
				}
				start = i
				total = 0
			}
			total += weight
		}
		yield(items[start:])
	}
}
