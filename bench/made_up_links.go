package main

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/waypost/waypost/models"
)

// In a data set of any size, every link has the campaign's tag, every third the common tag, and every thousandth the
// batch's. rareLinks links have the rare tag and the rare word.
const (
	campaignTag = "campaign"
	commonTag   = "common"
	batchTag    = "batch"
	rareTag     = "rare"
	rareWord    = "harlequin"
	rareLinks   = 20
)

var words = strings.Fields(`spring summer autumn winter sale launch guide report event webinar offer course article
	video product pricing release update partner story research survey newsletter careers support travel garden kitchen
	music finance health design quarterly market change request harvest equipment technique sequence`)

func randomWord() string { return words[rand.IntN(len(words))] }

// linkInput is the part of GraphQL's CreateLinkInput that the benchmark uses. The first release takes it too.
type linkInput struct {
	DestinationURL string      `json:"destinationUrl"`
	Title          string      `json:"title"`
	Tags           []string    `json:"tags"`
	IdempotencyKey string      `json:"idempotencyKey"`
	Rules          []ruleInput `json:"rules,omitempty"`
}

type ruleInput struct {
	DestinationURL string              `json:"destinationUrl"`
	Countries      []string            `json:"countries,omitempty"`
	Languages      []string            `json:"languages,omitempty"`
	Platforms      []models.Platform   `json:"platforms,omitempty"`
	Weekdays       []models.Weekday    `json:"weekdays,omitempty"`
	FromTime       string              `json:"fromTime,omitempty"`
	UntilTime      string              `json:"untilTime,omitempty"`
	TimeZone       string              `json:"timeZone,omitempty"`
	Query          []models.QueryMatch `json:"query,omitempty"`
}

// newLink makes up a campaign's link: a destination of about 85 bytes, a title, a tag and a random idempotency key.
func newLink() linkInput {
	return linkInput{
		DestinationURL: newDestination(),
		Title:          randomWord() + " " + randomWord() + " " + randomWord(),
		Tags:           []string{randomWord()},
		IdempotencyKey: cryptorand.Text(),
	}
}

func newDestination() string {
	return fmt.Sprintf("https://www.%s.example/%s/%s-%s-%d?utm_source=%s",
		randomWord(), randomWord(), randomWord(), randomWord(), rand.IntN(1e9), randomWord())
}

// newRules makes up five rules, of which no visitor meets the first four, so that every visit tests them all.
func newRules() []ruleInput {
	rules := []ruleInput{
		{Countries: []string{"IS", "LU", "MT"}},
		{Languages: []string{"fi", "sv"}},
		// This one holds for one minute a week.
		{Weekdays: []models.Weekday{"SUNDAY"}, FromTime: "04:00", UntilTime: "04:01", TimeZone: "Europe/Berlin"},
		{Query: []models.QueryMatch{{Name: "utm_source", Value: new("print")}}},
		{Platforms: []models.Platform{models.PlatformIOS}},
	}
	for i := range rules {
		rules[i].DestinationURL = newDestination()
	}
	return rules
}

// createLink makes one new link.
func (c client) createLink(ctx context.Context) error {
	const document = `mutation($input: CreateLinkInput!) {
		createLink(input: $input) { link { id shortUrl } userErrors { message } }
	}`
	type variables struct {
		Input linkInput `json:"input"`
	}
	_, err := c.post(ctx, operation(document, variables{Input: newLink()}))
	return err
}

// createLinks makes up so many links, and creates them in one call.
func (c client) createLinks(ctx context.Context, links int, makeUp func(index int) linkInput) error {
	const document = `mutation($inputs: [CreateLinkInput!]!) {
		createLinks(inputs: $inputs) { link { id shortUrl } userErrors { message } }
	}`
	type variables struct {
		Inputs []linkInput `json:"inputs"`
	}
	inputs := make([]linkInput, links)
	for i := range inputs {
		inputs[i] = makeUp(i)
	}
	_, err := c.post(ctx, operation(document, variables{Inputs: inputs}))
	return err
}

// makeLinks makes a data set's links through the public API, in the order of their indexes.
func (c client) makeLinks(ctx context.Context, set dataSet) error {
	for first := 0; first < set.links; first += models.MaxBatchSize {
		makeUp := func(i int) linkInput { return set.linkNumbered(first + i) }
		if err := c.createLinks(ctx, min(models.MaxBatchSize, set.links-first), makeUp); err != nil {
			return err
		}
	}
	return nil
}

// linkNumbered makes up the link with an index.
func (set dataSet) linkNumbered(index int) linkInput {
	link := newLink()
	link.Tags = append(link.Tags, set.tagsOf(index)...)
	if slices.Contains(link.Tags, rareTag) {
		link.Title = rareWord
	}
	if set.hasRules {
		link.Rules = newRules()
	}
	return link
}

// tagsOf returns the tags that follow from a link's index. The link also has a random word as a tag.
func (set dataSet) tagsOf(index int) []string {
	tags := []string{campaignTag}
	if index%3 == 0 {
		tags = append(tags, commonTag)
	}
	if index%1000 == 1 {
		tags = append(tags, batchTag)
	}
	if index%max(1, set.links/rareLinks) == 0 {
		tags = append(tags, rareTag)
	}
	return tags
}
