# tascj's detector (Feedback Prize 2021) on whole essays, for GPUs. Not run.
# Each member leaves out another fold; add members to cover all five. allenai/longformer-large-4096 and
# google/bigbird-roberta-large can stand in for either encoder.
name: paper
tasks:
  discourse:
    labels: [Lead, Position, Claim, Counterclaim, Rebuttal, Evidence, Concluding Statement]
    max_iou: 0.5
members:
  - &member
    encoder: microsoft/deberta-large
    window: 2048
    overlap: 256
    stages:
      - &stage
        data: [{file: essays.train.jsonl, hold_out: [1, 5]}]
        epochs: 6
        learning_rate: 5.0e-5
        batch_tokens: 8192 # about 16 essays
        slices: 4
        cycle: epoch
        average_from: 2
        mask_tokens: true
  - <<: *member
    encoder: microsoft/deberta-xlarge
    stages:
      - {<<: *stage, data: [{file: essays.train.jsonl, hold_out: [2, 5]}]}
validation: essays.dev.jsonl
research_only: true
terms: >-
  For research and evaluation only. Its training data is under CC BY-NC-SA 4.0, which rules out commercial use.
  The span offsets that it was trained and measured on were rebuilt by program from public statistics of
  Kaggle's file, so its score is close to Kaggle's metric but not strictly comparable.
credits:
  - "Essays: PERSUADE (Feedback Prize 2021), by Crossley, Baffour, Tian, Franklin, Benner and Boser."
  - "Encoder: DeBERTa, by He and others at Microsoft (MIT)."
