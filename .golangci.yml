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
        # The Kafka side knows nothing of models.
        kafka:
          list-mode: lax
          files: ["**/record/*.go", "**/broker/*.go", "**/cluster/*.go", "**/consumer/*.go", "**/producer/*.go", "!$test"]
          deny: [{pkg: github.com/suasion/suasion}]
          allow:
            - github.com/suasion/suasion/cluster
            - github.com/suasion/suasion/record
        # The pipeline knows nothing of Kafka.
        pipeline:
          list-mode: lax
          files: ["**/pipeline/*.go", "**/pipeline/**/*.go", "!$test"]
          deny: [{pkg: github.com/suasion/suasion}, {pkg: github.com/segmentio}, {pkg: github.com/twmb}]
          allow:
            - github.com/suasion/suasion/pipeline
            - github.com/suasion/suasion/record
        # Nor does what works on files.
        eval:
          list-mode: lax
          files: ["**/eval/*.go", "**/eval/**/*.go", "**/files/*.go", "**/display/*.go", "**/internal/lines/*.go", "**/internal/table/*.go", "!$test"]
          deny: [{pkg: github.com/suasion/suasion}, {pkg: github.com/segmentio}, {pkg: github.com/twmb}]
          allow:
            - github.com/suasion/suasion/eval
            - github.com/suasion/suasion/internal/lines
            - github.com/suasion/suasion/internal/table
            - github.com/suasion/suasion/pipeline
            - github.com/suasion/suasion/record
        # These join the two sides, and only commands use them.
        joining:
          list-mode: lax
          files: ["**/config/*.go", "**/monitor/*.go", "**/registry/*.go", "**/replay/*.go", "**/service/*.go", "!$test"]
          deny: [{pkg: github.com/suasion/suasion}]
          allow:
            - github.com/suasion/suasion/cluster
            - github.com/suasion/suasion/config
            - github.com/suasion/suasion/consumer
            - github.com/suasion/suasion/monitor
            - github.com/suasion/suasion/pipeline
            - github.com/suasion/suasion/producer
            - github.com/suasion/suasion/record
        demo:
          files: ["**/demo/*.go"]
          deny: [{pkg: github.com/suasion/suasion/eval}, {pkg: github.com/suasion/suasion/test}]
        native:
          files: ["$all", "!**/pipeline/model/onnx/*.go", "!**/pipeline/model/tokenizer/*.go"]
          deny: [{pkg: github.com/yalue/onnxruntime_go}, {pkg: github.com/daulet/tokenizers}]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
