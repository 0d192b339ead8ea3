package rest

import (
	"cmp"
	"net/http"
	"time"

	"github.com/waypost/waypost/internal/apihttp"
	"github.com/waypost/waypost/internal/service"
	"github.com/waypost/waypost/models"
)

// link is models.Link under its REST names. The conversion stops compiling when the two differ.
type link struct {
	ID             string     `json:"id"`
	Code           string     `json:"code"`
	Domain         string     `json:"domain"`
	ShortURL       string     `json:"short_url"`
	DestinationURL string     `json:"destination_url"`
	Title          *string    `json:"title"`
	Tags           []string   `json:"tags"`
	ClickCount     int64      `json:"click_count"`
	Version        int        `json:"version"`
	CreatedAt      time.Time  `json:"created_at"`
	UpdatedAt      time.Time  `json:"updated_at"`
	DeletedAt      *time.Time `json:"deleted_at"`
}

func (h *Handler) createLink(w http.ResponseWriter, r *http.Request, caller service.Caller) error {
	memory := h.Budget.Lease()
	defer memory.Release()
	body, err := apihttp.ReadBody(w, r, memory)
	if err != nil {
		return err
	}
	input, err := decodeCreate(body, r.Header)
	if err != nil {
		return err
	}
	outcome, err := h.Service.CreateLink(r.Context(), caller, input)
	if err != nil {
		return err
	}
	if outcome.Fault != nil {
		return outcome.Fault
	}
	if outcome.Replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	apihttp.WriteJSON(w, http.StatusCreated, "application/json", link(*outcome.Link))
	return nil
}

func decodeCreate(body []byte, header http.Header) (*service.CreateLinkInput, error) {
	var input service.CreateLinkInput
	err := decodeObject(body,
		fieldOf("destination_url", "a string", &input.DestinationURL),
		fieldOf("code", "a string", &input.Code),
		fieldOf("code_strategy", "a string", &input.CodeStrategy),
		fieldOf("title", "a string", &input.Title),
		fieldOf("tags", "a list of strings", &input.Tags),
		fieldOf("idempotency_key", "a string", &input.IdempotencyKey),
	)
	headerKey, headerErr := idempotencyKey(header)
	if err = cmp.Or(err, headerErr); err != nil {
		return nil, err
	}
	if headerKey != nil && input.IdempotencyKey != nil && *headerKey != *input.IdempotencyKey {
		return nil, models.Errorf(models.Invalid, "idempotencyKey", "idempotencyKey differs from the Idempotency-Key header; send only one")
	}
	input.IdempotencyKey = cmp.Or(headerKey, input.IdempotencyKey)
	return &input, nil
}
