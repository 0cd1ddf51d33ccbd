# niksss's sequence classifier (SemEval-2022 Task 7), fully tuned, for a GPU. The settings are ours. Not run.
# For the paper's other two systems, set grader to regressor, or to label_words with google-t5/t5-base.
name: paper
tasks:
  plausibility:
    labels: [IMPLAUSIBLE, NEUTRAL, PLAUSIBLE]
    grader: classifier
members:
  - encoder: google-bert/bert-base-uncased
    window: 256
    overlap: 0
    stages:
      - data: [{file: claire.train.jsonl}]
        epochs: 5
        learning_rate: 2.0e-5
        batch_tokens: 4096
validation: claire.dev.jsonl
precision: float32
research_only: true
terms: For research and evaluation only. Its training data is under CC BY-NC-SA 3.0, which rules out commercial use.
credits:
  - "Clarifications: CLAIRE (SemEval-2022 Task 7), by Roth, Anthonio and Sauer, from wikiHow."
  - "Encoder: BERT, by Devlin and others at Google (Apache 2.0)."
