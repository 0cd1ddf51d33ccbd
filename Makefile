PYTHON ?= python3
export PYTHON
export ORT_DISABLE_TELEMETRY = 1
export CGO_ENABLED = 1

TOKENIZERS := .native/lib/libtokenizers.a
ONNXRUNTIME := .native/lib/libonnxruntime.$(if $(filter Darwin,$(shell uname -s)),dylib,so)
FUZZ_TIME ?= 2m
TRAINER := .venv/.installed
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/$(GOLANGCI_LINT_VERSION)/golangci-lint

.PHONY: build demo trainer models-full test test-go test-trainer test-hub fuzz lint prerequisites clean
.DELETE_ON_ERROR:

build: $(TOKENIZERS) $(ONNXRUNTIME) | prerequisites
	go build -o bin/suasion ./cmd/suasion

demo: build
	@bin/suasion demo

trainer: build $(TRAINER)

# In this order, since spans are built beside the techniques. Discourse has no full model.
models-full: trainer
	for task in techniques spans plausibility; do \
		.venv/bin/suasion-train trainer/recipes/full-$$task.yaml --from-adapters models/adapters/$$task --out models/full/$$task || exit; \
	done
	cp -R models/starter/shared models/starter/discourse models/full/

test: test-go test-trainer

test-go: $(TOKENIZERS) $(ONNXRUNTIME) | prerequisites
	go test -race ./...

test-trainer: trainer
	cd trainer && ../.venv/bin/pytest -m "not hub"

test-hub: trainer
	cd trainer && ../.venv/bin/pytest -m hub

# Each fuzz target in turn. go test runs only their seeds.
fuzz: $(TOKENIZERS) | prerequisites
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZ_TIME) || exit; \
	done

lint: $(GOLANGCI_LINT) $(TRAINER)
	$(GOLANGCI_LINT) run
	cd trainer && ../.venv/bin/ruff check && ../.venv/bin/ruff format --check && ../.venv/bin/mypy

prerequisites:
	@scripts/require.sh

$(TOKENIZERS): scripts/build-tokenizers.sh $(wildcard third_party/tokenizers/*) | prerequisites
	scripts/build-tokenizers.sh

$(ONNXRUNTIME): scripts/fetch-onnxruntime.sh third_party/onnxruntime/requirements.txt | prerequisites
	scripts/fetch-onnxruntime.sh $@

$(TRAINER): trainer/pyproject.toml trainer/requirements.txt | prerequisites
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --disable-pip-version-check -r trainer/requirements.txt -e trainer
	touch $@

$(GOLANGCI_LINT): | prerequisites
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

clean:
	rm -rf bin .native .venv .tools

-include test/kafka.mk
