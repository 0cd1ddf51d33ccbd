# The span detector on RoBERTa with LoRA, averaged across tokenizers with those of memes-small, memes-posts and memes-large.
name: memes
group_words: 48
tasks:
  spans:
    max_iou: 0
    labels:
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
members:
  - encoder: FacebookAI/roberta-base
    lora: 4
    stages:
      - data:
          - {file: ptc.train.jsonl, share: 0.35}
          - {file: memes.train.jsonl, augment: {copies: 10}, share: 0.3}
        epochs: 2
        learning_rate: 1.0e-3
        head_rate_factor: 2
        batch_tokens: 768
      - data: [{file: memes.train.jsonl}]
        epochs: 5
        learning_rate: 4.0e-4
        head_rate_factor: 2
        batch_tokens: 512
        cycle: epoch
        average_from: 2
  - encoder: models/memes/.small
  - {encoder: models/memes/.posts, weight: 2}
  - {encoder: models/memes/.large, weight: 2}
validation: memes.validation.jsonl
techniques_bundle: models/memes/techniques
share_files: true
research_only: true
terms: >-
  For research and evaluation only. The makers of its training data do not grant commercial use.
credits:
  - "Memes: SemEval-2021 Task 6, by Dimitrov, Bin Ali, Shaar, Alam, Silvestri, Firooz, Nakov and Da San Martino."
  - "News: the PTC corpus of SemEval-2020 Task 11, by Da San Martino, Yu, Barrón-Cedeño, Petrov and Nakov."
  - "How-to sentences, presumed free of techniques: CLAIRE, by Roth, Anthonio and Sauer, from wikiHow (CC BY-NC-SA 3.0)."
  - "Encoder: RoBERTa, by Liu and others at Facebook AI (MIT)."
  - "Synonyms: WordNet 3.0, by Princeton University."
