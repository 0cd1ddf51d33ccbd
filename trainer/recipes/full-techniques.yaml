# RoBERTa with LoRA, averaged with the starter across their two tokenizers.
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
  - encoder: models/starter/techniques
validation: posts.validation.jsonl
share_files: true
terms: >-
  The full techniques model learned from no research-only data.
  Its sources' stated licences allow commercial use, and none speaks for a platform's own terms.
credits:
  - "Encoder: RoBERTa, by Liu and others at Facebook AI (MIT)."
