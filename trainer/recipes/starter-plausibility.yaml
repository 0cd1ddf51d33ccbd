# Distilled from the full model, which "make models-full" builds.
name: starter
tasks:
  plausibility:
    labels: [IMPLAUSIBLE, NEUTRAL, PLAUSIBLE]
members:
  # Neighbouring layers judge a word's fit better than all-MiniLM-L6-v2, which was made from every second one.
  - encoder: sentence-transformers/all-MiniLM-L12-v2
    embeddings: sentence-transformers/all-MiniLM-L6-v2 # the table that the other starters have
    layers: 9 # a tenth would take the starter set past 48 MB
    lora: 32
    dropout: 0
    window: 48
    overlap: 0
    stages:
      - data:
          - {file: claire.train.jsonl}
          - &refilled
            file: claire.train.jsonl
            hold_out: [1, 2]
            augment: {copies: 1, methods: [refill]}
            teacher: models/full/plausibility
        epochs: 1
        learning_rate: 7.0e-4
        head_rate_factor: 1
      - data:
          - {file: claire.train.jsonl, teacher: models/full/plausibility}
          - {file: claire.train.jsonl, share: 0.2}
          - {<<: *refilled, share: 0.5}
        epochs: 2
        learning_rate: 5.0e-4
        head_rate_factor: 1
validation: claire.dev.jsonl
share_files: true
research_only: true
terms: For research and evaluation only. Its training data is under CC BY-NC-SA 3.0, which rules out commercial use.
credits:
  - "Clarifications: CLAIRE (SemEval-2022 Task 7), by Roth, Anthonio and Sauer, from wikiHow."
  - "Encoder: all-MiniLM-L12-v2 and all-MiniLM-L6-v2, by the Sentence Transformers project (Apache 2.0)."
