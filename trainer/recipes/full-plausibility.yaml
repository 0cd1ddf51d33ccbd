# The ordinal head on RoBERTa-large with LoRA.
name: full
tasks:
  plausibility:
    labels: [IMPLAUSIBLE, NEUTRAL, PLAUSIBLE]
members:
  - encoder: FacebookAI/roberta-large
    lora: 8
    dropout: 0
    window: 64
    overlap: 0
    stages:
      - data: [{file: claire.train.jsonl}]
        epochs: 2
        learning_rate: 3.0e-4
        head_rate_factor: 0.5
validation: claire.dev.jsonl
share_files: true
research_only: true
terms: For research and evaluation only. Its training data is under CC BY-NC-SA 3.0, which rules out commercial use.
credits:
  - "Clarifications: CLAIRE (SemEval-2022 Task 7), by Roth, Anthonio and Sauer, from wikiHow."
  - "Encoder: RoBERTa, by Liu and others at Facebook AI (MIT)."
