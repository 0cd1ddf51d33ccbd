# The span detector on RoBERTa with LoRA, averaged across tokenizers with the starter's detector.
name: full
tasks:
  discourse:
    labels: [Lead, Position, Claim, Counterclaim, Rebuttal, Evidence, Concluding Statement]
    max_iou: 0.2
    snap_ends: true
members:
  - encoder: FacebookAI/roberta-base
    lora: 16
    dropout: 0 # one epoch cannot overfit
    window: 512
    overlap: 128
    weight: 2
    stages:
      - data: [{file: essays.train.jsonl, share: 0.8}]
        epochs: 1
        learning_rate: 6.0e-4
        head_rate_factor: 3
        batch_tokens: 2048
  - {encoder: models/starter/discourse, window: 512, overlap: 128}
validation: essays.dev.jsonl
share_files: true
research_only: true
terms: >-
  For research and evaluation only. Its training data is under CC BY-NC-SA 4.0, which rules out commercial use.
  The span offsets that it was trained and measured on were rebuilt by program from public statistics of
  Kaggle's file, so its score is close to Kaggle's metric but not strictly comparable.
credits:
  - "Essays: PERSUADE (Feedback Prize 2021), by Crossley, Baffour, Tian, Franklin, Benner and Boser."
  - "Encoder: RoBERTa, by Liu and others at Facebook AI (MIT)."
