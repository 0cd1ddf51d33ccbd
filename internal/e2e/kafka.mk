# The proofs on Apache Kafka, which need Java 17 and Maven. docs/delivery.md describes them.

KAFKA := .tools/kafka/.fetched
KAFKA_TEST := go test -count=1 -tags kafka
SEED ?= 1

.PHONY: kafka test-kafka chaos chaos-short memory toy-bundle

kafka: $(KAFKA)

test-kafka chaos chaos-short memory: $(KAFKA) $(TOKENIZERS) $(ONNXRUNTIME) | prerequisites

test-kafka:
	$(KAFKA_TEST) -timeout 20m ./internal/e2e/delivery -apache

chaos:
	$(KAFKA_TEST) -timeout 90m -v ./internal/e2e/chaos -seed $(SEED)

chaos-short:
	$(KAFKA_TEST) -timeout 20m -v ./internal/e2e/chaos -seed $(SEED) -cycles 1 -records 10000

memory:
	$(KAFKA_TEST) -timeout 60m -v ./internal/e2e/memory

toy-bundle: trainer
	.venv/bin/python internal/testdata/make_toy.py

$(KAFKA): scripts/fetch-kafka.sh scripts/third_party/kafka/pom.xml
	scripts/fetch-kafka.sh $(@D)
	touch $@
