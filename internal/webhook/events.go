package webhook

import (
	"context"
	"crypto/rand"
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

// logPart is the messages that a webhook gets for a part of a log.
type logPart struct {
	messages []store.Message
	// through is the last position of the part. It is short of the one that was asked for if a page filled up.
	through int64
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

// workspacesWithClicks lists the workspaces that have clicks in the positions (after, through].
func (s *Service) workspacesWithClicks(ctx context.Context, after, through int64) ([]models.WorkspaceID, error) {
	var ids []models.WorkspaceID
	err := s.db.Background.ReadClicks(ctx, func(snapshot *store.Snapshot) error {
		var err error
		ids, err = snapshot.WorkspacesWithClicks(ctx, after, through)
		return err
	})
	return ids, err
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
