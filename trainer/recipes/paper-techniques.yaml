# LeCun's five members (SemEval-2021 Task 6), fully tuned, for a GPU. The settings are ours. Not run.
name: paper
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
  - encoder: FacebookAI/roberta-large
    stages: &on_augmented
      - data:
          - &memes_augmented
            file: memes.train.jsonl
            augment: {copies: 12, methods: &methods [synonym, insert, swap, delete, recase, translate]}
          - &news_augmented {file: ptc.train.jsonl, augment: {copies: 1, methods: *methods}}
          - &plain_augmented {file: plain.train.jsonl, augment: {copies: 2, methods: [recase, swap]}, share: 0.3}
        epochs: 3
        learning_rate: 1.5e-5
  - encoder: FacebookAI/roberta-large
    continues: 1
    stages: &on_memes
      - data: [{file: memes.train.jsonl}, {<<: *plain_augmented, share: 0.03}]
        epochs: 5
        learning_rate: 1.0e-5
        batch_tokens: 512
  - encoder: FacebookAI/roberta-large
    stages:
      - data: [{file: ptc.train.jsonl}, *memes_augmented, *news_augmented, *plain_augmented]
        epochs: 3
        learning_rate: 1.5e-5
  - encoder: FacebookAI/roberta-large
    continues: 3
    stages: *on_memes
  - encoder: microsoft/deberta-v3-large
    stages: *on_augmented
validation: memes.validation.jsonl
precision: float32
research_only: true
terms: >-
  For research and evaluation only. The makers of its training data do not grant commercial use.
credits:
  - "Memes: SemEval-2021 Task 6, by Dimitrov, Bin Ali, Shaar, Alam, Silvestri, Firooz, Nakov and Da San Martino."
  - "News: the PTC corpus of SemEval-2020 Task 11, by Da San Martino, Yu, Barrón-Cedeño, Petrov and Nakov."
  - "How-to sentences, presumed free of techniques: CLAIRE, by Roth, Anthonio and Sauer, from wikiHow (CC BY-NC-SA 3.0)."
  - "Encoder: RoBERTa, by Liu and others at Facebook AI (MIT)."
  - "Encoder: DeBERTa, by He and others at Microsoft (MIT)."
  - "Synonyms: WordNet 3.0, by Princeton University."
