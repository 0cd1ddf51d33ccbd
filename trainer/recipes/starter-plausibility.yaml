# Distilled from the full model, which "make models-full" builds.
name: starter
tasks:
  plausibility:
    labels: [IMPLAUSIBLE, NEUTRAL, PLAUSIBLE]
members:
  - encoder: sentence-transformers/all-MiniLM-L6-v2
    dropout: 0.05
    window: 48
    overlap: 0
    stages:
      - data:
          - &taught {file: claire.train.jsonl, teacher: models/full/plausibility}
          - &refilled {<<: *taught, augment: {copies: 1, methods: [refill]}}
        epochs: 1
        learning_rate: 1.5e-4
        batch_tokens: 2048
      - data: [{file: claire.train.jsonl}, {<<: *taught, share: 0.4}, {<<: *refilled, share: 0.2}]
        epochs: 2
        learning_rate: 1.0e-4
        batch_tokens: 2048
validation: claire.dev.jsonl
share_files: true
research_only: true
terms: For research and evaluation only. Its training data is under CC BY-NC-SA 3.0, which rules out commercial use.
credits:
  - "Clarifications: CLAIRE (SemEval-2022 Task 7), by Roth, Anthonio and Sauer, from wikiHow."
  - "Encoder: all-MiniLM-L6-v2, by the Sentence Transformers project (Apache 2.0)."
  - "Teacher: tuned from RoBERTa, by Liu and others at Facebook AI (MIT)."
