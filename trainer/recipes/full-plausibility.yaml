# The ordinal head on RoBERTa with LoRA.
name: full
tasks:
  plausibility:
    labels: [IMPLAUSIBLE, NEUTRAL, PLAUSIBLE]
members:
  - encoder: FacebookAI/roberta-base
    lora: 4
    window: 48
    overlap: 0
    stages:
      - data: [{file: claire.train.jsonl}]
        epochs: 2
        learning_rate: 6.0e-4
        head_rate_factor: 1
validation: claire.dev.jsonl
share_files: true
research_only: true
terms: For research and evaluation only. Its training data is under CC BY-NC-SA 3.0, which rules out commercial use.
credits:
  - "Clarifications: CLAIRE (SemEval-2022 Task 7), by Roth, Anthonio and Sauer, from wikiHow."
  - "Encoder: RoBERTa, by Liu and others at Facebook AI (MIT)."
