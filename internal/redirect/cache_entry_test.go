package redirect

import (
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/link/routing"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

func FuzzATargetComesOutOfTheCacheAsItWentIn(f *testing.F) {
	f.Add("Sale", "https://example.com/", int64(1<<60), true)
	f.Add("할인", "https://example.com/"+strings.Repeat("é", 16000), int64(7), false)
	f.Add("www", "https://www.https://example.com/", int64(-1), false)
	f.Add("plain", "http://www.example.com/", int64(0), false)
	cache := newRing(32 << 20)
	f.Fuzz(func(t *testing.T, given, url string, id int64, isDeleted bool) {
		code, err := shortcode.CheckCustom(given, shortcode.IsReserved)
		if err != nil || len(url) > 32768 {
			return
		}
		key := store.CodeKey{DomainID: store.DefaultDomain, FoldedCode: shortcode.Fold(code)}
		behaviour := routing.Behaviour{
			LinkSettings: models.LinkSettings{MaxClicks: new(1), PasswordHash: strings.ToValidUTF8(url, "")},
		}
		plan, _ := routing.Pack(&behaviour)
		made, err := newEntry([]store.Target{
			{Code: code + ".", DestinationURL: "tel:1", Behaviour: "{"},
			{
				LinkID:         id,
				WorkspaceID:    models.WorkspaceID(^id),
				Code:           code,
				DestinationURL: url,
				Behaviour:      behaviour.Encode(),
				IsCustom:       true,
				IsDeleted:      isDeleted,
			},
		})
		cache.set(key, made)
		if got, _ := cache.get(key).match(code + "."); err == nil || !got.isUnreadable {
			t.Fatalf("a behaviour that is no JSON gave %.200v and %v", got, err)
		}
		want := target{
			linkID:      id,
			workspaceID: models.WorkspaceID(^id),
			code:        code,
			location:    destination.Location(url),
			plan:        plan,
			isCustom:    true,
			isDeleted:   isDeleted,
		}
		if got, _ := cache.get(key).match(code); got != want {
			t.Fatalf("got %.200v", got)
		}
		if !cache.remove(key) || cache.get(key) != "" {
			t.Fatal("the entry outlived its removal")
		}
	})
}
