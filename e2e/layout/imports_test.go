// Package layout holds the source to the rules of docs/architecture.md and docs/contributing.md:
// the order of imports, the size of services, one statement a line, test tiers and the manual's links.
package layout

import (
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/waypost/waypost/"

// layers run from the top down. A package imports only from its own layer and those below.
// A package that is not listed is in the layer of the nearest folder above it that is.
var layers = [][]string{
	{"cli"},
	{"client"},
	{"server"},
	{"graph", "server/internal", "web", "internal/api/apihttp"},
	{"internal/transfer", "internal/webhook", "internal/redirect"},
	{"internal/click"},
	{"internal/link"},
	{"internal/account"},
	{"internal/access", "internal/job"},
	{"internal/api"},
	{"internal/store"},
	// Rules and formats need no database, so any layer may use them, whichever subject they are filed under.
	{
		"internal/access/password", "internal/access/ratelimit",
		"internal/api/budget", "internal/api/cursor", "internal/api/requestid", "internal/api/subkey",
		"internal/api/fair", "internal/api/wire",
		"internal/click/agent", "internal/click/calendar", "internal/click/geo", "internal/click/journal",
		"internal/click/block", "internal/click/clickdata", "internal/click/scan", "internal/click/visitor",
		"internal/link/destination", "internal/link/qr", "internal/link/routing", "internal/link/shortcode",
		"internal/link/catalog", "internal/link/utm",
		"internal/redirect/proxy", "internal/store/backup", "internal/transfer/format", "internal/transfer/scratch",
		"internal/store/trigram",
	},
	{"internal/memo", "internal/outbound", "internal/pace", "internal/text", "internal/version"},
	{"models"},
}

// transports translate requests to calls of the services, and never reach the store by themselves.
var transports = []string{
	"graph", "internal/api/apihttp", "server/internal/rest", "server/internal/signin", "server/internal/yourls",
}

// onlyUsers gives the one folder that may import a library.
var onlyUsers = map[string]string{
	"database/sql":                        "internal/store",
	"github.com/uptrace/bun":              "internal/store",
	"github.com/jackc/pgx":                "internal/store",
	"github.com/maypok86/otter":           "internal/memo",
	"github.com/maxence-charriere/go-app": "app",
}

// layerOf returns a package's index in layers, or -1 if it is in none.
func layerOf(folder string) int {
	for ; folder != "."; folder = path.Dir(folder) {
		for i, layer := range layers {
			if slices.Contains(layer, folder) {
				return i
			}
		}
	}
	return -1
}

func isWithin(folder string, parents ...string) bool {
	return slices.ContainsFunc(parents, func(parent string) bool { return strings.HasPrefix(folder+"/", parent+"/") })
}

// whyForbidden returns the rule that an import breaks, or nothing.
func whyForbidden(folder, imported string) string {
	for library, user := range onlyUsers {
		if isWithin(imported, library) && !isWithin(folder, user) {
			return "only " + user + " may"
		}
	}
	if folder == "models" && strings.Contains(imported, ".") {
		return "models uses only the standard library"
	}

	target, isOurs := strings.CutPrefix(imported, module)
	switch {
	case !isOurs:
		return ""
	case layerOf(target) < layerOf(folder):
		return "imports run down the layers"
	case isWithin(folder, transports...) && isWithin(target, "internal/store"):
		return "a transport goes through the services"
	}
	return ""
}

// closure maps every package that a program is built from, the standard library's too, to its imports.
func closure(t *testing.T, program string, env ...string) map[string][]string {
	command := exec.CommandContext(
		t.Context(),
		"go",
		"list",
		"-deps",
		"-f",
		`{{.ImportPath}} {{join .Imports " "}}`,
		program,
	)
	command.Dir, command.Env, command.Stderr = "../..", append(os.Environ(), env...), os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	imports := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		imports[fields[0]] = fields[1:]
	}
	if imports[module+"models"] == nil {
		t.Fatalf("%s is not built from models, so this is the wrong list", program)
	}
	return imports
}

func hasPrefix(path string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

func TestImportsRunOneWay(t *testing.T) {
	for importer, imports := range closure(t, ".") {
		folder, isOurs := strings.CutPrefix(importer, module)
		if !isOurs {
			continue
		}
		if layerOf(folder) < 0 {
			t.Errorf("%s is in the server's build, but in no layer", folder)
		}
		for _, imported := range imports {
			if rule := whyForbidden(folder, imported); rule != "" {
				t.Errorf("%s must not import %s: %s", folder, imported, rule)
			}
		}
	}
}

func TestAnImportAgainstTheOrderIsNoticed(t *testing.T) {
	for folder, imported := range map[string]string{
		"internal/link/tag":       module + "internal/click",
		"internal/account":        module + "internal/link",
		"internal/store":          module + "internal/api",
		"internal/link/routing":   module + "internal/store",
		"graph/internal/resolver": module + "internal/store",
		"internal/click":          "github.com/jackc/pgx/v5",
		"internal/link":           module + "internal/testkit/pgtest",
		"models":                  "golang.org/x/text/language",
	} {
		if whyForbidden(folder, imported) == "" {
			t.Errorf("%s may import %s", folder, imported)
		}
	}
}

func TestTheAdminAppIsBuiltWithoutTheServer(t *testing.T) {
	for path := range closure(t, "./app", "GOOS=js", "GOARCH=wasm") {
		isServers := strings.HasPrefix(path, module) && !hasPrefix(path, module+"app", module+"models")
		if isServers ||
			hasPrefix(
				path,
				"github.com/uptrace/bun",
				"github.com/99designs/gqlgen",
				"github.com/jackc",
				"github.com/gorilla",
			) {
			t.Errorf("the wasm build pulls in %s", path)
		}
	}
}

func TestTheSDKIsBuiltWithoutTheServer(t *testing.T) {
	libraries := []string{"github.com/gorilla/websocket"}
	for path := range closure(t, "./client") {
		host, _, _ := strings.Cut(path, "/")
		if strings.Contains(host, ".") && !hasPrefix(path, append(libraries, module+"client", module+"models")...) {
			t.Errorf("the SDK pulls in %s", path)
		}
	}
}
