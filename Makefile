# Naming a shell makes every version of make look commands up in the PATH below.
SHELL := sh
export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/local/go/bin

# With the flags of the app's own build, so that what it compiled is used again.
WASM := GOOS=js GOARCH=wasm GOFLAGS=-trimpath
WASM_PACKAGES := ./app/... ./models/...
SDK := client/typescript
SDK_TOOLS := $(SDK)/node_modules/.package-lock.json
CLUSTER_TOOLS := postgres etcd patroni pgbouncer haproxy
CLIENT_TOOLS := e2e/clients/node_modules/.package-lock.json
ALL_TEST_TOOLS := $(CLUSTER_TOOLS) second-postgres git ps cc node jdk chromium curl python ruby mono \
	promtool pebble gnu-tar dpkg sysusers nginx duckdb

.PHONY: help run cluster test test-all build lint generate bench bench-short fuzz screenshots dist
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

run: build ## Install what is missing, build and serve
	@[ -n "$$WAYPOST_DATABASE_URL" ] || scripts/install.sh postgres
	@exec bin/waypost serve

cluster: build ## Run three replicas behind HAProxy, on a replicated Postgres, until Ctrl-C
	@scripts/install.sh $(CLUSTER_TOOLS)
	@go build -o .tools/cluster ./internal/testkit/localcluster/up
	@exec .tools/cluster

test: build ## Run the tests that need only Go, Postgres and a C compiler; DATA=folder adds the checks on outside data
	@scripts/install.sh postgres cc ps
	@scripts/test.sh quick "$(DATA)"

test-all: test $(SDK_TOOLS) $(CLIENT_TOOLS) ## Add the browser, other languages' clients, faults, backups, the cluster and the packages
	@scripts/install.sh $(ALL_TEST_TOOLS)
	@scripts/test.sh rest "$(DATA)"

build: ## Write bin/waypost, with the admin app embedded
	@scripts/install.sh go
	go run ./web/internal/bundle
	go build -tags embedapp -o bin/waypost .

dist: ## Write the release's archives, Debian packages and checksums to dist/
	@scripts/install.sh go git gnu-tar dpkg
	go run ./web/internal/bundle
	scripts/dist.sh

lint: $(SDK_TOOLS) ## Vet and lint all Go code, for this machine and for the browser, and type-check the TypeScript SDK
	@scripts/install.sh go golangci-lint
	go vet -tags alltests ./...
	$(WASM) go vet $(WASM_PACKAGES)
	golangci-lint run ./...
	$(WASM) golangci-lint run $(WASM_PACKAGES)
	cd $(SDK) && npm run --silent check

bench: build ## Measure speed and memory, and draw the manual's chart; ARGS=-h lists the options
	@scripts/install.sh postgres wrk nginx duckdb
	go run ./bench -chart docs/images/redirects.svg $(ARGS)

bench-short: build ## Run the benchmark at a tenth of its sizes, in a few minutes
	@scripts/install.sh postgres wrk nginx duckdb
	go run ./bench -scale 0.1 -rounds 2 -round 1s $(ARGS)

screenshots: build $(CLIENT_TOOLS) ## Remake the manual's pictures of the admin app, from made-up data
	@scripts/install.sh postgres chromium
	WAYPOST_TEST_BINARY="$(CURDIR)/bin/waypost" go test -count=1 ./e2e/admin -run 'Scheme|ReferenceIsSearched' -screenshots "$(CURDIR)/docs/images"

fuzz: ## Fuzz every parser, each for TIME (30s)
	@scripts/install.sh go git
	scripts/fuzz.sh $(or $(TIME),30s)

generate: $(SDK_TOOLS) ## Regenerate the GraphQL server and clients from the schema
	@scripts/install.sh go
	go generate ./...
	cd $(SDK) && npm run --silent generate

$(SDK_TOOLS): $(SDK)/package-lock.json
	@scripts/install.sh node
	cd $(SDK) && npm ci --no-audit --no-fund

$(CLIENT_TOOLS): e2e/clients/package-lock.json
	@scripts/install.sh node
	cd e2e/clients && npm ci --no-audit --no-fund
