PYTHON ?= python3
export PYTHON
export ORT_DISABLE_TELEMETRY = 1
export CGO_ENABLED = 1

DEVICE ?= cpu
ifeq ($(filter cpu cuda,$(DEVICE)),)
$(error DEVICE must be cpu or cuda)
endif
COMMIT ?= $(shell git describe --always --dirty --abbrev=12 2>/dev/null || echo unknown)

TOKENIZERS := .native/lib/libtokenizers.a
ONNXRUNTIME := .native/lib/libonnxruntime.$(if $(filter Darwin,$(shell uname -s)),dylib,so)
CUDA_RUNTIME := .native/lib/cuda/libonnxruntime.so
CUDA_STARTERS := $(patsubst models/starter/%,models/starter-cuda/%,$(wildcard models/starter/*/manifest.json))
# What a model set's folder name ends in, and what it is exported as.
SET := $(if $(filter cuda,$(DEVICE)),-cuda)
PRECISION := $(if $(SET),float16,int8)
FUZZ_TIME ?= 2m
TRAINER := .venv/.installed$(SET)
# pip prefers PyTorch's CPU-only build where an index has it, and keeps it once installed. DEVICE=cuda rules it out.
TORCH_CONSTRAINT = $(if $(SET),'torch!=$(shell sed -n 's/^torch==//p' trainer/requirements.txt)+cpu')
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/$(GOLANGCI_LINT_VERSION)/golangci-lint

.PHONY: build program demo trainer models-full models-memes test test-go test-trainer test-importer test-hub test-docs fuzz bench lint settings-reference prerequisites clean
.DELETE_ON_ERROR:

build: program $(if $(SET),$(CUDA_RUNTIME) $(CUDA_STARTERS))

program: $(TOKENIZERS) $(ONNXRUNTIME) | prerequisites
	go build -ldflags "-X main.commit=$(COMMIT)" -o bin/suasion ./cmd/suasion

demo: build
	@bin/suasion demo

trainer: build $(TRAINER)

# $(call from-adapters,SET,RECIPE,FOLDER) builds one bundle.
from-adapters = .venv/bin/suasion-train trainer/recipes/$(1)-$(2).yaml --from-adapters models/adapters/$(1)/$(2) --out models/$(3)

models-full: trainer
	for task in techniques plausibility discourse; do \
		$(call from-adapters,full,$$task,full$(SET)/$$task) --precision $(PRECISION) || exit; \
	done
	rm -rf models/full$(SET)/spans # a second bundle for spans would be refused

# Both ensembles take in three more members, whose folders are hidden so that the set does not serve them alone.
models-memes: trainer
	$(call from-adapters,memes,small,memes/.small)
	$(call from-adapters,memes,posts,memes/.posts)
	$(call from-adapters,memes,large,memes/.large)
	for task in techniques spans; do \
		$(call from-adapters,memes,$$task,memes$(SET)/$$task) --precision $(PRECISION) || exit; \
	done
	for task in plausibility discourse; do \
		$(call from-adapters,full,$$task,memes$(SET)/$$task) --precision $(PRECISION) || exit; \
	done

test: test-go test-trainer

test-go: $(TOKENIZERS) $(ONNXRUNTIME) | prerequisites
	go test -race ./...

# Builds and runs a program in a module of its own, as docs/go.md says to.
test-importer: program
	scripts/check-importer.sh

test-trainer: trainer
	cd trainer && ../.venv/bin/pytest -m "not hub and not docs and not cuda"

test-hub: trainer
	cd trainer && ../.venv/bin/pytest -m hub

# Runs the commands of docs/moderation.md, which need kcat, jq and curl.
test-docs: trainer
	cd trainer && ../.venv/bin/pytest -m docs

# Each fuzz target in turn. go test runs only their seeds.
fuzz: $(TOKENIZERS) | prerequisites
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZ_TIME) || exit; \
	done

# BENCH holds the benchmark's flags, such as -data data or -parts full,memory.
bench: program .venv/.bench
	go run ./internal/bench $(BENCH)

settings-reference: $(TOKENIZERS)
	go test ./config -run Reference -update

lint: $(GOLANGCI_LINT) .venv/.bench
	$(GOLANGCI_LINT) run
	cd trainer && ../.venv/bin/ruff check && ../.venv/bin/ruff format --check && ../.venv/bin/mypy
	cd internal/bench/python && ../../../.venv/bin/ruff check && ../../../.venv/bin/ruff format --check && ../../../.venv/bin/mypy
	.venv/bin/ruff check --config trainer/pyproject.toml --ignore ANN internal/testdata

prerequisites:
	@scripts/require.sh

$(TOKENIZERS): scripts/build-tokenizers.sh $(wildcard scripts/third_party/tokenizers/*) | prerequisites
	scripts/build-tokenizers.sh

$(ONNXRUNTIME): scripts/fetch-onnxruntime.sh scripts/third_party/onnxruntime/requirements.txt | prerequisites
	scripts/fetch-onnxruntime.sh $@ scripts/third_party/onnxruntime/requirements.txt

$(CUDA_RUNTIME): scripts/fetch-onnxruntime.sh scripts/third_party/onnxruntime/requirements-cuda.txt | prerequisites
	scripts/fetch-onnxruntime.sh $@ scripts/third_party/onnxruntime/requirements-cuda.txt

models/starter-cuda/%/manifest.json: models/starter/%/manifest.json $(TRAINER) | program
	.venv/bin/suasion-train $(<D) --precision float16 --out $(@D)

$(TRAINER): trainer/pyproject.toml trainer/requirements.txt | prerequisites
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --disable-pip-version-check -r trainer/requirements.txt -e trainer $(TORCH_CONSTRAINT)
	touch $@

.venv/.bench: internal/bench/python/requirements.txt $(TRAINER)
	.venv/bin/python -m pip install --disable-pip-version-check -r $<
	touch $@

$(GOLANGCI_LINT): | prerequisites
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

clean:
	rm -rf bin dist .native .venv .tools models/full models/full-cuda models/memes models/memes-cuda models/starter-cuda

include deploy/install.mk internal/e2e/kafka.mk
