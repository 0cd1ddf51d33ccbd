# LeCun's five members (SemEval-2021 Task 6), at base size with LoRA, a small one, and two that learned from posts first.
# The settings are ours. Each of the last two has a third of the weight, and the three kinds of encoder before them share the rest.
name: memes
group_words: 48
tasks:
  techniques:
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
          - &memes_augmented {file: memes.train.jsonl, augment: {copies: 10}, share: 0.5}
          - &news_augmented {file: ptc.train.jsonl, augment: {copies: 1}, share: 0.06}
          - &plain_augmented {file: plain.train.jsonl, augment: {copies: 2, methods: [recase, swap]}, share: 0.1}
        epochs: 2
        learning_rate: 1.0e-3
        head_rate_factor: 2
        batch_tokens: 512
  - encoder: FacebookAI/roberta-base
    lora: 4
    continues: 1
    stages: &on_memes
      - data:
          - {file: memes.train.jsonl}
          - {file: ptc.train.jsonl, share: 0.005}
          - {file: news.train.jsonl, share: 0.015}
          - {<<: *plain_augmented, share: 0.03}
        epochs: 3
        learning_rate: 4.0e-4
        head_rate_factor: 2
        batch_tokens: 512
  - encoder: FacebookAI/roberta-base
    lora: 4
    stages:
      - data:
          - {file: ptc.train.jsonl, share: 0.35}
          - {file: news.train.jsonl, share: 0.04}
          - {<<: *memes_augmented, share: 0.1}
          - {<<: *news_augmented, share: 0.03}
          - {<<: *plain_augmented, share: 0.05}
        epochs: 2
        learning_rate: 1.0e-3
        head_rate_factor: 2
        batch_tokens: 768
  - encoder: FacebookAI/roberta-base
    lora: 4
    continues: 3
    stages: *on_memes
  - encoder: sentence-transformers/all-mpnet-base-v2
    lora: 3
    weight: 4
    stages:
      - data:
          - {file: ptc.train.jsonl, share: 0.42}
          - {file: memes.train.jsonl, share: 1.5}
          - {file: plain.train.jsonl, share: 0.15}
        epochs: 2
        learning_rate: 1.0e-3
        head_rate_factor: 3
        batch_tokens: 768
      - data:
          - {file: memes.train.jsonl}
          - {file: ptc.train.jsonl, share: 0.015}
          - {file: plain.train.jsonl, share: 0.05}
        epochs: 3
        learning_rate: 5.0e-4
        head_rate_factor: 3
        batch_tokens: 512
  - encoder: models/memes/.small
    weight: 4
  - encoder: models/memes/.posts
    weight: 12
  - encoder: models/memes/.large
    weight: 12
validation: memes.validation.jsonl
share_files: true
research_only: true
terms: >-
  For research and evaluation only. The makers of its training data do not grant commercial use.
  It departs from the paper: in place of DeBERTa, its fifth member is
  MPNet, trained on news and then memes, and its augmentation has no back-translation. A distilled MiniLM is a sixth member,
  and a RoBERTa-base and a RoBERTa-large that learned from model-labelled posts first are a seventh and an eighth.
  That make-up was chosen on the validation examples, so the figures below are somewhat optimistic.
credits:
  - "Memes: SemEval-2021 Task 6, by Dimitrov, Bin Ali, Shaar, Alam, Silvestri, Firooz, Nakov and Da San Martino."
  - "News: the PTC corpus of SemEval-2020 Task 11, by Da San Martino, Yu, Barrón-Cedeño, Petrov and Nakov."
  - "How-to sentences, presumed free of techniques: CLAIRE, by Roth, Anthonio and Sauer, from wikiHow (CC BY-NC-SA 3.0)."
  - "Encoder: RoBERTa, by Liu and others at Facebook AI (MIT)."
  - "Encoder: all-mpnet-base-v2, by the Sentence Transformers project (Apache 2.0), from MPNet by Song and others."
  - "Synonyms: WordNet 3.0, by Princeton University."
