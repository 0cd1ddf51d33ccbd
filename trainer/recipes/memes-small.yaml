# The small member of both ensembles for memes. It is distilled from them in turn, so start from "make models-memes".
name: memes
group_words: 48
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
  - encoder: sentence-transformers/all-MiniLM-L6-v2
    window: 128
    overlap: 32
    stages:
      - data:
          - {file: ptc.train.jsonl}
          - {file: memes.train.jsonl}
          - &taught {file: memes.train.jsonl, augment: {copies: 6, rate: 0.25}, teacher: models/memes}
          - {file: news.train.jsonl, share: 0.05}
          - {file: plain.train.jsonl, share: 0.35}
        epochs: 3
        learning_rate: 1.0e-4
      - data:
          - {file: memes.train.jsonl}
          - {<<: *taught, share: 0.2}
          - {file: ptc.train.jsonl, share: 0.015}
          - {file: news.train.jsonl, share: 0.015}
          - {file: plain.train.jsonl, share: 0.05}
        epochs: 5
        learning_rate: 5.0e-5
        batch_tokens: 512
validation: memes.validation.jsonl
share_files: true
research_only: true
terms: For research and evaluation only. The makers of its training data do not grant commercial use.
credits:
  - "Memes: SemEval-2021 Task 6, by Dimitrov, Bin Ali, Shaar, Alam, Silvestri, Firooz, Nakov and Da San Martino."
  - "News: the PTC corpus of SemEval-2020 Task 11, by Da San Martino, Yu, Barrón-Cedeño, Petrov and Nakov."
  - "How-to sentences, presumed free of techniques: CLAIRE, by Roth, Anthonio and Sauer, from wikiHow (CC BY-NC-SA 3.0)."
  - "Encoder: all-MiniLM-L6-v2, by the Sentence Transformers project (Apache 2.0)."
  - "Teachers: tuned from RoBERTa, by Liu and others at Facebook AI (MIT), and all-mpnet-base-v2 (Apache 2.0)."
  - "Synonyms: WordNet 3.0, by Princeton University."
