package link

import (
	"context"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/models"
)

// CreateLinkInput describes a new link.
type CreateLinkInput struct {
	DestinationURL string
	// Domain is nil for the default domain.
	Domain       *string
	Code         *string
	CodeStrategy *models.CodeStrategy
	Title        *string
	Tags         []string
	Password     *string
	models.LinkSettings
	IdempotencyKey *string
}

// CreateLink makes one link.
func (s *Service) CreateLink(ctx context.Context, caller access.Caller, input *CreateLinkInput) (*Outcome, error) {
	return onlyOutcome(s.CreateLinks(ctx, caller, []*CreateLinkInput{input}, nil))
}

// CreateLinks gives each input the outcome that it would have had if they were sent one by one.
// Links that are too heavy for one transaction take several, so a call that fails may have made the first of them.
//
// batchKey, unless it is nil, is an idempotency key for the whole call. It is bound to the whole list, so that other
// inputs are refused together. An input without a key of its own gets one from it and from its place in the list,
// which lasts as long as its link.
func (s *Service) CreateLinks(
	ctx context.Context, caller access.Caller, inputs []*CreateLinkInput, batchKey *string,
) ([]*Outcome, error) {
	if batchKey != nil {
		inputs = withEntryKeys(inputs, *batchKey)
	}
	outcomes, drafts, err := s.draftAll(ctx, caller, inputs)
	if err != nil {
		return nil, err
	}
	for _, draft := range drafts {
		draft.weight = s.Weigh(draft)
	}

	if batchKey != nil {
		err = s.creator.createUnderKey(ctx, caller.WorkspaceID(), drafts, batchKey)
	} else if len(drafts) > 0 {
		err = s.creator.createInParts(ctx, caller.WorkspaceID(), drafts)
	}
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// withEntryKeys copies the inputs, and gives a key to each that has none.
func withEntryKeys(inputs []*CreateLinkInput, batchKey string) []*CreateLinkInput {
	keyed := make([]*CreateLinkInput, len(inputs))
	for i, input := range inputs {
		keyed[i] = new(*input)
		if input.IdempotencyKey == nil {
			keyed[i].IdempotencyKey = new(api.EntryKey("batch", batchKey, i))
		}
	}
	return keyed
}

// draftAll makes the checks that need no database. It returns an outcome for every input, and a draft for each valid
// one. Writing a draft fills in its outcome.
func (s *Service) draftAll(
	ctx context.Context, caller access.Caller, inputs []*CreateLinkInput,
) ([]*Outcome, []*Draft, error) {
	if err := caller.Needs(models.ScopeLinksWrite); err != nil {
		return nil, nil, err
	}
	if err := checkBatchSize(inputs); err != nil {
		return nil, nil, err
	}

	outcomes := make([]*Outcome, len(inputs))
	drafts := make([]*Draft, 0, len(inputs))
	for i, input := range inputs {
		draft, invalid := newDraft(s.domains, caller, input, s.domains.CheckURL)
		if invalid != nil {
			outcomes[i] = &Outcome{UserError: invalid}
			continue
		}

		hash, err := s.hashPassword(ctx, caller, input.Password, input.IdempotencyKey)
		if err != nil {
			return nil, nil, err
		}
		draft.setPasswordHash(hash)

		draft.key, invalid = api.CheckKey(input.IdempotencyKey, draft.Fingerprint())
		if invalid != nil {
			outcomes[i] = &Outcome{UserError: invalid}
			continue
		}
		outcomes[i] = &draft.outcome
		drafts = append(drafts, draft)
	}
	return outcomes, drafts, nil
}

func checkBatchSize(inputs []*CreateLinkInput) error {
	if len(inputs) > models.MaxBatchSize {
		return api.Invalidf("inputs", "has %d links; the limit is %d", len(inputs), models.MaxBatchSize)
	}
	passwords := 0
	for _, input := range inputs {
		if input.Password != nil {
			passwords++
		}
	}
	if passwords > models.MaxPasswordsPerBatch {
		return api.Invalidf("inputs", "has %d links with a password; the limit is %d, since each takes a slow hash",
			passwords, models.MaxPasswordsPerBatch)
	}
	return nil
}
