package webhook

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/wire"
	"github.com/waypost/waypost/internal/click"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

const (
	clicksPerMessage = 100
	// clicksPerStep bounds the clicks that are read for one webhook at a time.
	clicksPerStep = 20 * clicksPerMessage
)

// queueProgress is what a round of queueEvents has done.
type queueProgress struct {
	// hasQueued is true if there may be new deliveries to send.
	hasQueued bool
	// isBehind is true if a webhook has more of a log to read.
	isBehind bool
}

// logPart is the messages that a webhook gets for a part of a log.
type logPart struct {
	messages []store.Message
	// through is the last position of the part. It is short of the one that was asked for if a page filled up.
	through int64
}

// eventSource is a log from which webhooks get events.
type eventSource struct {
	log  store.Log
	head int64
	// read writes a webhook's messages for the first entries in the positions (after, through].
	read func(ctx context.Context, hook *store.Webhook, after, through int64) (logPart, error)
}

// queueEvents turns the next part of each log into deliveries, for every webhook that is behind. Since it reads what
// was committed, no crash can come between an event and its delivery. One webhook's failure holds up no other.
func (s *Service) queueEvents(ctx context.Context) (queueProgress, error) {
	heads := s.db.Monitor.State()
	hooks, err := s.db.Background.WebhooksBehind(ctx, heads.Links, heads.Clicks)
	if err != nil {
		return queueProgress{}, err
	}

	links := eventSource{log: store.LinkLog, head: heads.Links.Position, read: s.readLinkEvents}
	clicks := eventSource{log: store.ClickLog, head: heads.Clicks.Position, read: s.readClickEvents}

	var progress queueProgress
	var errs []error
	for _, hook := range hooks {
		errs = append(errs, s.queueNextPart(ctx, hook, links, hook.LinkPosition, &progress))
		errs = append(errs, s.queueNextPart(ctx, hook, clicks, hook.ClickPosition, &progress))
	}
	return progress, errors.Join(errs...)
}

// queueNextPart queues what follows a webhook's position in one log, and adds the outcome to progress.
// The position is nil if the webhook wants no event of that log.
func (s *Service) queueNextPart(
	ctx context.Context,
	hook *store.Webhook,
	source eventSource,
	position *int64,
	progress *queueProgress,
) error {
	if position == nil || *position >= source.head {
		return nil
	}
	after := *position

	part, err := source.read(ctx, hook, after, min(source.head, after+api.EventPageSpan))
	if err != nil {
		return err
	}
	if err := s.db.Background.QueueMessages(ctx, hook.ID, source.log, after, part.through, part.messages); err != nil {
		return err
	}

	if len(part.messages) > 0 {
		progress.hasQueued = true
	}
	if part.through < source.head {
		progress.isBehind = true
	}
	return nil
}

// readLinkEvents writes one message for each change of a kind that the webhook wants.
func (s *Service) readLinkEvents(ctx context.Context, hook *store.Webhook, after, through int64) (logPart, error) {
	changes, err := s.db.Background.ChangedLinks(ctx, hook.WorkspaceID, after, through, api.EventPageSize)
	if err != nil {
		return logPart{}, err
	}

	part := logPart{through: through}
	if len(changes) == api.EventPageSize {
		part.through = changes[len(changes)-1].Position
	}

	for _, change := range changes {
		if !slices.Contains(hook.Events, eventOf(change.Kind)) {
			continue
		}

		shown := s.links.Present(&change.Link)
		message, err := newMessage("link."+string(change.Kind), change.At, wire.Link(*shown))
		if err != nil {
			return logPart{}, err
		}
		// Only an erased link has no destination, and its event holds nothing that is left to erase.
		if change.DestinationURL != "" {
			message.LinkIDs = []int64{change.ID}
		}
		part.messages = append(part.messages, message)
	}
	return part, nil
}

// eventOf names the event for a kind of change, such as LINK_CREATED for "created".
func eventOf(kind store.ChangeKind) models.WebhookEvent {
	return models.WebhookEvent("LINK_" + strings.ToUpper(string(kind)))
}

// readClickEvents writes messages that each hold a batch of clicks. It leaves out imported clicks, those of erased
// links, and those of bots unless the webhook wants them.
func (s *Service) readClickEvents(ctx context.Context, hook *store.Webhook, after, through int64) (logPart, error) {
	filter := store.ClickFilter{WorkspaceID: hook.WorkspaceID, OnlyPeople: !hook.IncludeBots, OnlyLive: true}
	var clicks []*clickdata.Click
	err := s.db.Background.ReadClicks(ctx, func(snapshot *store.Snapshot) error {
		var err error
		clicks, err = snapshot.ClicksAfter(ctx, filter, after, through, clicksPerStep)
		return err
	})
	if err != nil {
		return logPart{}, err
	}

	part := logPart{through: through}
	if len(clicks) == clicksPerStep {
		part.through = clicks[len(clicks)-1].Position
	}

	isErased, err := s.db.Background.ErasedAmong(ctx, click.LinkIDsOf(clicks))
	if err != nil {
		return logPart{}, err
	}
	clicks = slices.DeleteFunc(clicks, func(c *clickdata.Click) bool { return isErased[c.LinkID] })

	for batch := range slices.Chunk(clicks, clicksPerMessage) {
		message, err := s.clicksMessage(batch)
		if err != nil {
			return logPart{}, err
		}
		part.messages = append(part.messages, message)
	}
	return part, nil
}

// clicksMessage writes the message for one or more clicks. It has the time of the last one.
func (s *Service) clicksMessage(clicks []*clickdata.Click) (store.Message, error) {
	var data wire.Clicks
	for _, stored := range clicks {
		shown := s.clicks.Present(stored, nil)
		data.Clicks = append(data.Clicks, wire.NewClick(shown, api.FormatID(stored.LinkID)))
	}

	message, err := newMessage(wire.ClickedType, clicks[len(clicks)-1].At(), data)
	if err != nil {
		return store.Message{}, err
	}
	message.LinkIDs = click.LinkIDsOf(clicks)
	return message, nil
}

// eventData is what an event can be about.
type eventData interface {
	wire.Link | wire.Clicks | wire.Test
}

// newMessage writes an event as JSON, and gives it a random id.
func newMessage[Data eventData](eventType string, at time.Time, data Data) (store.Message, error) {
	event := wire.Event[Data]{Type: eventType, Timestamp: at.UTC(), Data: data}
	body, err := event.Body()
	if err != nil {
		return store.Message{}, err
	}
	return store.Message{ID: "msg_" + strings.ToLower(rand.Text()), Type: eventType, Body: body}, nil
}
