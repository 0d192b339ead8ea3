package rest

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/waypost/waypost/internal/apihttp"
	"github.com/waypost/waypost/models"
)

// field is one member of a request's JSON object.
type field struct {
	name string
	// expected says what it must be, and decode stores it.
	expected string
	decode   func(json.RawMessage) error
}

func fieldOf[T any](name, expected string, into *T) field {
	return field{name, expected, func(value json.RawMessage) error { return json.Unmarshal(value, into) }}
}

// decodeObject matches names exactly, which encoding/json does not, so that no misspelt field is dropped in silence.
func decodeObject(body []byte, fields ...field) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(body, &members); err != nil || members == nil {
		return apihttp.NotAnObject("The body", err)
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		at := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if at < 0 {
			return unknownField(name, fields)
		}
		if fields[at].decode(members[name]) != nil {
			return models.Errorf(models.Invalid, name, "%s must be %s", name, fields[at].expected)
		}
	}
	return nil
}

func unknownField(name string, fields []field) error {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	if chars := []rune(name); len(chars) > 100 {
		name = string(chars[:100]) + "…"
	}
	return models.Errorf(models.Invalid, name, "%q is not a field; the fields are %s", name, strings.Join(names, ", "))
}

// idempotencyKey reads the header, bare or as a quoted string of RFC 8941. It is nil if there is none.
func idempotencyKey(header http.Header) (*string, error) {
	values := header.Values("Idempotency-Key")
	if len(values) == 0 {
		return nil, nil
	}
	if len(slices.Compact(slices.Clone(values))) > 1 {
		return nil, models.Errorf(models.Invalid, "idempotencyKey", "idempotencyKey was sent in two headers with different values")
	}
	key := values[0]
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(key[1 : len(key)-1])
	}
	return &key, nil
}
