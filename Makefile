# Without simd, GoMLX trains many times slower; without the tag, it cannot export.
export GOTOOLCHAIN := go1.27.5
export GOEXPERIMENT := simd
export GOFLAGS := $(filter-out -tags=%,$(GOFLAGS)) -tags=onnx
export RAPID_SEED ?= 1
export PATH := $(CURDIR)/.cache/bin:$(PATH)

# A tool is installed again when its version, or Go's, changes.
BUF := .cache/stamps/buf-v1.76.0-$(GOTOOLCHAIN)
GOLANGCI_LINT := .cache/stamps/golangci-lint-v2.16.0-$(GOTOOLCHAIN)
GRPCURL := .cache/stamps/grpcurl-v1.9.4-$(GOTOOLCHAIN)
$(BUF): PACKAGE := github.com/bufbuild/buf/cmd/buf
$(GOLANGCI_LINT): PACKAGE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint
$(GRPCURL): PACKAGE := github.com/fullstorydev/grpcurl/cmd/grpcurl

# The servers that tests start, from conda-forge. They are installed again when the list changes.
SERVER_PACKAGES := etcd kubernetes-client kubernetes-helm kubernetes-server postgresql prometheus rclone seaweedfs
SERVERS := .cache/servers/installed-$(firstword $(shell echo '$(SERVER_PACKAGES)' | cksum))
# The Go packages whose tests are different under the tag "servers".
SERVER_TESTS = $(sort $(dir $(shell grep -rlE --include='*_test.go' --exclude-dir=.cache '^//go:build .*servers|/internal/servertest"' .)))

VENV := .cache/venv
PYTHON_FILES = $(shell find $(wildcard tools bench examples) -name '*.py')

.PHONY: build run test test-servers test-promises test-gpu soak bench compare check-encoder generate freeze-contracts lint lint-go lint-proto lint-python proto-imports

build:
	go build -o bin/medrel ./cmd/medrel

run: build
	bin/medrel setup
	bin/medrel extract examples/abstract.txt

test: build $(GRPCURL)
	bin/medrel setup --runtime-only
	go test -race -timeout=30m ./...

# -count=1, since Go cannot tell when a file that only a server reads, such as the chart, has changed.
test-servers: build $(GRPCURL) $(SERVERS) fhir-validator
	bin/medrel setup --runtime-only
	PATH="$$PATH:$(CURDIR)/.cache/servers/bin" go test -tags=onnx,servers -count=1 -timeout=30m $(SERVER_TESTS)

test-promises: build
	bin/medrel setup --runtime-only
	go test -tags=onnx,promises -count=1 -timeout=30m ./e2e/promises

# SOAK may add -soak-model FOLDER.
soak: build $(SERVERS)
	bin/medrel setup --runtime-only
	PATH="$$PATH:$(CURDIR)/.cache/servers/bin" go test -tags=onnx,servers -count=1 -timeout=1h -v ./cmd/medrel \
		-run 'TestFault|TestOverload|TestSoak' -soak 30m -soak-reloads 200 $(SOAK)

# MEDREL_ONNXRUNTIME must name a CUDA build of ONNX Runtime.
test-gpu: build
	bin/medrel setup
	go test -tags=onnx,gpu -count=1 -v ./e2e/gpu

# BENCH holds the benchmark's arguments.
bench: build
	bin/medrel setup
	go run ./bench $(BENCH)

# PEER_PYTHON, if given, must have bench/peers/requirements.txt.
PEERS := .cache/peers-venv
COMPARE ?= extraction,overhead,tokenizer,training
compare: build $(if $(PEER_PYTHON),,$(PEERS)/installed)
	bin/medrel setup
	go run ./bench -python $(or $(PEER_PYTHON),$(PEERS)/bin/python) -compare $(COMPARE) $(BENCH)

# PYTHON must have torch and transformers.
PYTHON ?= python3
ENCODER ?= sentence-transformers/all-MiniLM-L6-v2
check-encoder:
	$(PYTHON) tools/reference/check.py $(ENCODER)

generate: $(BUF) proto-imports
	.cache/bin/buf generate
	go test ./cmd/medrel -run TestTheReferencesAreCurrent -update

# Run it for a release: later contracts are then held to these.
freeze-contracts: $(BUF) proto-imports
	.cache/bin/buf build --path proto/medrel --exclude-source-info --output proto/released.binpb

proto-imports:
	go run ./tools/protodeps .cache/proto

lint: lint-go lint-proto lint-python

lint-go: $(GOLANGCI_LINT)
	.cache/bin/golangci-lint run ./...
	go vet ./...
	go vet -tags=onnx,servers,gpu,install,promises ./...
	go mod tidy -diff

lint-proto: $(BUF) proto-imports
	.cache/bin/buf lint
	.cache/bin/buf breaking proto --exclude-imports --against proto/released.binpb
	.cache/bin/buf format --diff --exit-code --path proto/medrel
	.cache/bin/buf generate --output .cache/generated
	@diff -r gen .cache/generated/gen || { echo 'gen/ is out of date: run `make generate`' >&2; exit 1; }

lint-python: $(VENV)/installed
	$(VENV)/bin/ruff check $(PYTHON_FILES)
	$(VENV)/bin/ruff format --check $(PYTHON_FILES)
	$(VENV)/bin/mypy $(PYTHON_FILES)

$(BUF) $(GOLANGCI_LINT) $(GRPCURL): TOOL = $(notdir $(PACKAGE))
$(BUF) $(GOLANGCI_LINT) $(GRPCURL):
	GOFLAGS= GOEXPERIMENT= GOBIN="$(CURDIR)/.cache/bin" go install $(PACKAGE)@$(patsubst $(TOOL)-%-$(GOTOOLCHAIN),%,$(@F))
	@mkdir -p $(@D) && rm -f $(@D)/$(TOOL)-* && touch $@

$(SERVERS):
	@command -v micromamba >/dev/null || { echo 'the test servers come from conda-forge: install micromamba first' >&2; exit 1; }
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --channel conda-forge $(SERVER_PACKAGES)
	@touch $@

$(VENV)/installed: .ci/requirements.txt
$(PEERS)/installed: bench/peers/requirements.txt
$(VENV)/installed $(PEERS)/installed:
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --requirement $^
	@touch $@

include $(wildcard mk/*.mk)
