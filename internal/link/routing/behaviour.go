// Package routing decides where a visit to a link leads: by its lifetime, rules and variants, and the visitor's query.
package routing

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/waypost/waypost/models"
)

// Behaviour is all that a link does beyond a plain redirect, which is its zero value.
// It is stored as one JSON text, which only Encode writes and only Scan reads.
type Behaviour struct {
	// Takedown is the reason for which an instance owner took the link down, or empty.
	Takedown string `json:"takedown"`
	models.LinkSettings
}

// Encode returns the stored form, which leaves out all defaults. It is empty for a plain link, and equal for equal
// behaviours.
func (b *Behaviour) Encode() string {
	var object jsonObject
	// The takedown stays first, since an index goes by how the text starts.
	if b.Takedown != "" {
		object.add("takedown", b.Takedown)
	}
	for _, setting := range models.Settings {
		if setting.IsSet(&b.LinkSettings) {
			object.add(setting.JSONName, setting.Field(&b.LinkSettings))
		}
	}
	return object.text()
}

// jsonObject writes the members of a JSON object in the order in which they are added.
type jsonObject struct {
	// members is nil until the first is added, so that a plain link costs no allocation.
	members *bytes.Buffer
}

func (o *jsonObject) add(name string, value any) {
	if o.members == nil {
		o.members = &bytes.Buffer{}
	} else {
		o.members.WriteByte(',')
	}
	o.members.WriteString(`"` + name + `":`)

	// Every link of some imports has a flag, and an encoder would cost more than the rest of its row.
	if flag, isFlag := value.(*bool); isFlag {
		o.members.WriteString(strconv.FormatBool(*flag))
		return
	}
	encoder := json.NewEncoder(o.members)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Only a year past 9999 could fail, and no input has one.
	o.members.Truncate(o.members.Len() - len("\n"))
}

func (o *jsonObject) text() string {
	if o.members == nil {
		return ""
	}
	return "{" + o.members.String() + "}"
}

// Scan reads what Encode wrote. It implements sql.Scanner.
func (b *Behaviour) Scan(stored any) error {
	*b = Behaviour{}
	switch text := stored.(type) {
	case nil:
		return nil
	case string:
		if text == "" {
			return nil
		}
		return b.decode([]byte(text))
	case []byte:
		return b.decode(text)
	}
	return fmt.Errorf("a link's behaviour is stored as %T", stored)
}

func (b *Behaviour) decode(text []byte) error {
	// The hash has no JSON name of its own, so that no answer can show it.
	withHash := struct {
		*Behaviour
		PasswordHash *string `json:"password_hash"`
	}{Behaviour: b, PasswordHash: &b.PasswordHash}
	return json.Unmarshal(text, &withHash)
}

// StateAt returns the state of a link that is not in the trash, blocked or used up.
func (b *Behaviour) StateAt(now time.Time) models.LinkState {
	life := lifetime{isTakenDown: b.Takedown != "", isPaused: b.Paused, startsAt: b.StartsAt, expiresAt: b.ExpiresAt}
	return life.StateAt(now)
}

// lifetime is what decides whether a link is live at a given time.
type lifetime struct {
	isTakenDown bool
	isPaused    bool
	startsAt    *time.Time
	expiresAt   *time.Time
}

// StateAt returns the state of a link that is not in the trash, blocked or used up.
func (l *lifetime) StateAt(now time.Time) models.LinkState {
	switch {
	case l.isTakenDown:
		return models.StateTakenDown
	case l.isPaused:
		return models.StatePaused
	case l.startsAt != nil && now.Before(*l.startsAt):
		return models.StateScheduled
	case l.expiresAt != nil && !now.Before(*l.expiresAt):
		return models.StateExpired
	}
	return models.StateLive
}

// FallsBack reports whether a link in this state may lead to its fallback. One that its workspace or the instance has
// removed must lead nowhere.
func FallsBack(state models.LinkState) bool {
	return state != models.StateDeleted && state != models.StateTakenDown && state != models.StateBlocked
}

// DeadStatus returns the answer to a visit to a link that is not live and has no fallback.
// A link that is paused or has not started is expected to work later, so it is not found. Any other is gone.
func DeadStatus(state models.LinkState) int {
	if state == models.StatePaused || state == models.StateScheduled {
		return http.StatusNotFound
	}
	return http.StatusGone
}

// LinkURL is one of the URLs that a link can lead to.
type LinkURL struct {
	// Field names the URL in an input, as in rules[2].destinationUrl.
	Field string
	URL   string
}

// URLs lists every URL of a link with this behaviour and destination.
func (b *Behaviour) URLs(destinationURL string) []LinkURL {
	urls := []LinkURL{{Field: "destinationUrl", URL: destinationURL}}
	if b.FallbackURL != nil {
		urls = append(urls, LinkURL{Field: "fallbackUrl", URL: *b.FallbackURL})
	}
	for i, rule := range b.Rules {
		urls = append(urls, LinkURL{Field: fmt.Sprintf("rules[%d].destinationUrl", i), URL: rule.DestinationURL})
	}
	for i, variant := range b.Variants {
		urls = append(urls, LinkURL{Field: fmt.Sprintf("variants[%d].destinationUrl", i), URL: variant.DestinationURL})
	}
	return urls
}
