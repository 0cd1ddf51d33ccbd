name: starter
tasks:
  discourse:
    labels: [Lead, Position, Claim, Counterclaim, Rebuttal, Evidence, Concluding Statement]
    max_iou: 0.2
    snap_ends: true
members:
  - encoder: sentence-transformers/all-MiniLM-L6-v2
    layers: 5 # the sixth would take the starter set past 45 MB
    dropout: 0 # one epoch cannot overfit
    window: 512
    overlap: 128
    stages:
      - data: [{file: essays.train.jsonl}]
        epochs: 1
        learning_rate: 2.0e-4
        batch_tokens: 2048
validation: essays.dev.jsonl
share_files: true
research_only: true
terms: >-
  For research and evaluation only. Its training data is under CC BY-NC-SA 4.0, which rules out commercial use.
  The span offsets that it was trained and measured on were rebuilt by program from public statistics of
  Kaggle's file, so its score is close to Kaggle's metric but not strictly comparable.
credits:
  - "Essays: PERSUADE (Feedback Prize 2021), by Crossley, Baffour, Tian, Franklin, Benner and Boser."
  - "Encoder: all-MiniLM-L6-v2, by the Sentence Transformers project (Apache 2.0)."
