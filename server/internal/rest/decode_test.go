package rest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/waypost/waypost/models"
)

func FuzzABodyIsDecodedOrRefusedWithACause(f *testing.F) {
	f.Add(`{"destination_url":"https://example.com/","tags":["a"],"code":null}`, `a\"b`)
	f.Fuzz(func(t *testing.T, body, key string) {
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(key) + `"`
		input, err := decodeCreate([]byte(body), http.Header{"Idempotency-Key": {quoted}})
		if err != nil && models.AsError(err).Code == models.Internal || err == nil && *input.IdempotencyKey != key {
			t.Fatalf("got %+v, %v", input, err)
		}
	})
}
