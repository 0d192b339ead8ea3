package client

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAParquetFileThatAGatewayCutsShortAndEndsProperlyIsNotTakenForWhole(t *testing.T) {
	const whole = "PAR1 a city called PAR1 and a footer\x06\x00\x00\x00PAR1"
	var sent string
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", Parquet.mediaType())
		_, _ = io.WriteString(w, sent)
	}))
	defer gateway.Close()
	api, err := New(Config{URL: gateway.URL, Key: "key"})
	if err != nil {
		t.Fatal(err)
	}

	for size := 1; size <= len(whole); size++ {
		sent = whole[:size]
		err := api.ExportClicks(t.Context(), io.Discard, ClickQuery{}, ExportOptions{Format: Parquet})
		if isTaken := err == nil; isTaken != (sent == whole) {
			t.Errorf("%q gave the error %v", sent, err)
		}
	}
}
