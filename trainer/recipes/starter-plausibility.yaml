name: starter
tasks:
  plausibility:
    labels: [IMPLAUSIBLE, NEUTRAL, PLAUSIBLE]
members:
  - encoder: sentence-transformers/all-MiniLM-L6-v2
    window: 64
    overlap: 0
    stages:
      - data: [{file: claire.train.jsonl}]
        epochs: 3
        learning_rate: 1.0e-4
        batch_tokens: 2048
validation: claire.dev.jsonl
share_files: true
terms: For research and evaluation only. Its training data is under CC BY-NC-SA 3.0, which rules out commercial use.
credits:
  - "Clarifications: CLAIRE (SemEval-2022 Task 7), by Roth, Anthonio and Sauer, from wikiHow."
  - "Encoder: all-MiniLM-L6-v2, by the Sentence Transformers project (Apache 2.0)."
