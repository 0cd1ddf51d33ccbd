# RoBERTa with LoRA, averaged with the starter across their two tokenizers. As in LeCun's method, it learns from augmented
# copies and further data, and then from the posts themselves. It takes about two and a half hours on one core.
name: full
group_words: 72
tasks:
  techniques:
    labels: &techniques
      - Appeal to authority
      - Appeal to fear/prejudice
      - Bandwagon
      - Black-and-white Fallacy/Dictatorship
      - Causal Oversimplification
      - Doubt
      - Exaggeration/Minimisation
      - Flag-waving
      - Glittering generalities (Virtue)
      - Loaded Language
      - Misrepresentation of Someone's Position (Straw Man)
      - Name calling/Labeling
      - Obfuscation, Intentional vagueness, Confusion
      - Presenting Irrelevant Data (Red Herring)
      - Reductio ad hitlerum
      - Repetition
      - Slogans
      - Smears
      - Thought-terminating cliché
      - Whataboutism
  spans:
    labels: *techniques
    max_iou: 0
    loss_weight: 0.5
members:
  - encoder: FacebookAI/roberta-base
    lora: 8
    dropout: 0
    stages:
      - data:
          - {file: posts.random.jsonl, share: 0.45}
          - {file: posts.mined.jsonl, share: 0.3}
          - {file: posts.written.jsonl, share: 0.65}
        epochs: 1
        learning_rate: 7.0e-4
        head_rate_factor: 3
        batch_tokens: 512
      - data:
          - {file: posts.mined.jsonl, share: 0.85}
          - {file: posts.written.jsonl, share: 0.5}
          - file: posts.random.jsonl
            augment: &changes {copies: 1, methods: [bury, hashtag, disguise, recase, synonym, swap, delete, insert]}
            share: 0.35
          - {file: posts.written.jsonl, augment: *changes, share: 0.3}
        epochs: 1
        learning_rate: 5.0e-4
        head_rate_factor: 2
        batch_tokens: 768
      - data:
          - {file: posts.random.jsonl}
          - {file: posts.mined.jsonl, share: 0.12}
          - {file: posts.written.jsonl, share: 0.4}
        epochs: 1
        learning_rate: 2.5e-4
        head_rate_factor: 2
        batch_tokens: 768
      # After short posts alone, bland sentences dilute a loaded one.
      - data:
          - {file: posts.random.jsonl, augment: &buried {copies: 1, methods: [bury]}, share: 0.07}
          - {file: posts.written.jsonl, augment: *buried, share: 0.08}
          - {file: posts.random.jsonl, share: 0.06}
        epochs: 1
        learning_rate: 1.5e-4
        head_rate_factor: 2
        batch_tokens: 768
  - {encoder: models/starter/techniques, tier: 2}
  - {encoder: models/starter/techniques, encoder_member: 2, weight: 0, tier: 1}
validation: posts.validation.jsonl
screen_recall: 0.996
share_files: true
terms: >-
  Suasion's techniques models for posts learned from no research-only data.
  Their sources' stated licences allow commercial use, and none speaks for a platform's own terms.
credits:
  - "Synonyms: WordNet 3.0, by Princeton University."
  - "Encoder: RoBERTa, by Liu and others at Facebook AI (MIT)."
