package link

import (
	"strings"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link/codebook"
	"github.com/waypost/waypost/internal/link/domain"
	"github.com/waypost/waypost/internal/link/routing"
	"github.com/waypost/waypost/internal/link/settings"
	"github.com/waypost/waypost/internal/link/tag"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// Draft is a new link that has passed the checks that need no database.
type Draft struct {
	// Request has the link's Domain and CustomCode.
	codebook.Request
	// DomainName is empty for the default domain.
	DomainName  string
	Destination string
	Title       *string
	Tags        []store.Tag
	Behaviour   routing.Behaviour

	// givenDestination and settings are what the fingerprint is made from.
	givenDestination string
	settings         settings.Edit
	// key is zero if the input had none.
	key       store.IdempotencyKey
	createdBy models.ActorID
	weight    Weight

	// leadsHere is true if any of the link's URLs is on this instance. It is set inside the transaction.
	leadsHere bool
	outcome   Outcome
}

// newDraft checks an input, and returns the first thing wrong with it. The draft has no password yet.
func newDraft(
	domains *domain.Service, caller access.Caller, input *CreateLinkInput, checkURL settings.URLCheck,
) (*Draft, *models.Error) {
	draft := &Draft{givenDestination: settings.GivenURL(input.DestinationURL), createdBy: caller.Actor()}

	var err *models.Error
	draft.Destination, err = checkURL("destinationUrl", input.DestinationURL)
	if err != nil {
		return nil, err
	}
	draft.DomainName, err = domains.ParseName(input.Domain)
	if err != nil {
		return nil, err
	}
	draft.Request, err = checkCodeRequest(input, draft)
	if err != nil {
		return nil, err
	}
	draft.Title, err = checkTitle(input.Title)
	if err != nil {
		return nil, err
	}
	draft.Tags, err = tag.Check("tags", input.Tags)
	if err != nil {
		return nil, err
	}
	draft.settings, err = settings.Check(&input.LinkSettings, input.Password, checkURL)
	if err != nil {
		return nil, err
	}
	if err := draft.settings.ApplyTo(&draft.Behaviour.LinkSettings); err != nil {
		return nil, err
	}
	return draft, nil
}

// checkCodeRequest reads an input's code or strategy. The draft must have its destination and the name of its domain.
func checkCodeRequest(input *CreateLinkInput, draft *Draft) (codebook.Request, *models.Error) {
	strategy := models.CodeRandom
	if input.CodeStrategy != nil {
		strategy = *input.CodeStrategy
	}
	if strategy != models.CodeRandom && strategy != models.CodeSequential && strategy != models.CodeHash {
		return codebook.Request{}, api.Invalidf("codeStrategy", "must be RANDOM, SEQUENTIAL or HASH")
	}
	if input.Code == nil {
		return codebook.NewRequest("", strategy, draft.Destination), nil
	}

	if strategy != models.CodeRandom {
		return codebook.Request{}, api.Invalidf("codeStrategy",
			"%s would generate a code, but one was given; leave out either", strategy)
	}
	code, err := codebook.CheckCode(*input.Code, draft.DomainName == "")
	if err != nil {
		return codebook.Request{}, err
	}
	return codebook.NewRequest(code, strategy, draft.Destination), nil
}

// checkTitle returns nil for a blank title, and any other as it was written.
func checkTitle(given *string) (*string, *models.Error) {
	if given == nil || strings.TrimSpace(*given) == "" {
		return nil, nil
	}
	return given, api.CheckText("title", *given, models.MaxTitleLength)
}

// setPasswordHash gives the link a password, which is then part of its fingerprint.
func (d *Draft) setPasswordHash(hash string) {
	d.Behaviour.PasswordHash = hash
	d.settings.Values.PasswordHash = hash
}

func (d *Draft) urls() []routing.LinkURL { return d.Behaviour.URLs(d.Destination) }

// Fingerprint returns what the draft's input means, for its idempotency key. It is a stored format.
func (d *Draft) Fingerprint() api.Fingerprint {
	fingerprint := api.NewFingerprint(store.Created).With("destinationUrl", d.givenDestination)
	if d.CustomCode != "" {
		fingerprint = fingerprint.With("code", d.CustomCode)
	}
	if d.Strategy != models.CodeRandom {
		fingerprint = fingerprint.With("codeStrategy", string(d.Strategy))
	}
	fingerprint = fingerprint.WithGiven("title", d.Title)
	if len(d.Tags) > 0 {
		fingerprint = tag.AddToFingerprint(fingerprint, d.Tags)
	}
	if d.DomainName != "" {
		fingerprint = fingerprint.With("domain", d.DomainName)
	}
	return d.settings.AddToCreate(fingerprint)
}
