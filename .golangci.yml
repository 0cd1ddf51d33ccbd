version: "2"
run:
  build-tags: [kafka]
linters:
  default: standard
  enable: [depguard, errorlint, misspell, revive, unconvert, unparam]
  settings:
    # Imports run one way. docs/architecture.md has the layers.
    depguard:
      rules:
        # Plain data, which both sides use.
        data:
          list-mode: lax
          files: ["**/config/*.go", "**/pipeline/record/*.go", "!$test"]
          deny: [{pkg: github.com/suasion/suasion}, {pkg: github.com/segmentio}, {pkg: github.com/twmb}]
          allow:
            - github.com/suasion/suasion/internal/model/bundle
            - github.com/suasion/suasion/pipeline/record
        # The Kafka side knows nothing of models.
        kafka:
          list-mode: lax
          files: ["**/broker/*.go", "**/cluster/*.go", "**/consumer/*.go", "**/producer/*.go", "!$test"]
          deny: [{pkg: github.com/suasion/suasion}]
          allow:
            - github.com/suasion/suasion/config
            - github.com/suasion/suasion/consumer/internal/decode
            - github.com/suasion/suasion/internal/cluster
            - github.com/suasion/suasion/pipeline/record
        # Text, models, tasks and inference know nothing of records.
        models:
          list-mode: lax
          files: ["**/internal/text/**", "**/internal/model/**", "**/internal/task/**", "**/internal/inference/**", "!$test"]
          deny: [{pkg: github.com/suasion/suasion}, {pkg: github.com/segmentio}, {pkg: github.com/twmb}]
          allow:
            - github.com/suasion/suasion/internal/model
            - github.com/suasion/suasion/internal/task
            - github.com/suasion/suasion/internal/text
        # The pipeline knows nothing of Kafka.
        pipeline:
          list-mode: lax
          files: ["**/pipeline/**", "!$test"]
          deny: [{pkg: github.com/suasion/suasion}, {pkg: github.com/segmentio}, {pkg: github.com/twmb}]
          allow:
            - github.com/suasion/suasion/config
            - github.com/suasion/suasion/internal/inference
            - github.com/suasion/suasion/internal/model
            - github.com/suasion/suasion/internal/task
            - github.com/suasion/suasion/internal/text
            - github.com/suasion/suasion/pipeline
        # Nor does what works on files.
        files:
          list-mode: lax
          files: ["**/internal/eval/**", "**/internal/cli/**", "**/internal/speed/**", "!$test"]
          deny: [{pkg: github.com/suasion/suasion}, {pkg: github.com/segmentio}, {pkg: github.com/twmb}]
          allow:
            - github.com/suasion/suasion/internal/cli
            - github.com/suasion/suasion/internal/eval
            - github.com/suasion/suasion/internal/inference
            - github.com/suasion/suasion/internal/model
            - github.com/suasion/suasion/internal/task
            - github.com/suasion/suasion/internal/text
            - github.com/suasion/suasion/pipeline
        # These join the two sides, and only commands use them.
        joining:
          list-mode: lax
          files: ["**/internal/registry/*.go", "**/internal/replay/*.go", "**/internal/service/**", "!$test"]
          deny: [{pkg: github.com/suasion/suasion}]
          allow:
            - github.com/suasion/suasion/config
            - github.com/suasion/suasion/consumer
            - github.com/suasion/suasion/internal/cli/progress
            - github.com/suasion/suasion/internal/cluster
            - github.com/suasion/suasion/internal/service/httpapi
            - github.com/suasion/suasion/internal/service/monitor
            - github.com/suasion/suasion/pipeline
            - github.com/suasion/suasion/producer
        demo:
          files: ["**/internal/demo/*.go"]
          deny: [{pkg: github.com/suasion/suasion/internal/eval}, {pkg: github.com/suasion/suasion/internal/e2e}]
        native:
          files: ["$all", "!**/internal/model/onnx/*.go", "!**/internal/model/tokenizer/*.go"]
          deny: [{pkg: github.com/yalue/onnxruntime_go}, {pkg: github.com/daulet/tokenizers}]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
