# The large member of both ensembles for memes. Like that of memes-posts.yaml, it learns from model-labelled posts first.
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
  - encoder: FacebookAI/roberta-large
    lora: 4
    dropout: 0
    stages:
      - data:
          - {file: posts.mined.jsonl, share: 0.25}
          - {file: posts.written.jsonl, share: 0.35}
          - {file: ptc.train.jsonl, share: 0.12}
          - {file: memes.train.jsonl, share: 2}
        epochs: 1
        learning_rate: 7.0e-4
        head_rate_factor: 3
        batch_tokens: 512
      - data:
          - {file: memes.train.jsonl}
          - {file: plain.train.jsonl, share: 0.02}
        epochs: 4
        learning_rate: 3.5e-4
        head_rate_factor: 3
        batch_tokens: 512
        cycle: epoch
        average_from: 2
validation: memes.validation.jsonl
share_files: true
research_only: true
terms: For research and evaluation only. The makers of its training data do not grant commercial use.
credits:
  - "Memes: SemEval-2021 Task 6, by Dimitrov, Bin Ali, Shaar, Alam, Silvestri, Firooz, Nakov and Da San Martino."
  - "News: the PTC corpus of SemEval-2020 Task 11, by Da San Martino, Yu, Barrón-Cedeño, Petrov and Nakov."
  - "How-to sentences, presumed free of techniques: CLAIRE, by Roth, Anthonio and Sauer, from wikiHow (CC BY-NC-SA 3.0)."
  - "Reddit comments: GoEmotions, by Demszky and others (CC BY 4.0); informal fallacies, by Sahai and others (MIT); Change My View, by Habernal and others (Apache 2.0)."
  - "Other comments: Civil Comments and Jigsaw (CC0); Wikipedia talk pages, by Pavlopoulos and others (Apache 2.0); sjtuprog/fox-news-comments (MIT); whataboutism, by Phi and others (MIT); toxicity, by Surge AI (MIT)."
  - "Tweets: FiveThirtyEight (CC BY 4.0); Davidson and others (MIT)."
  - "Statements and arguments: Polis, by the Computational Democracy Project (CC BY 4.0); Argotario, by UKP Lab (CC0)."
  - "The posts' techniques and spans are model-labelled, and some posts are model-written."
  - "Encoder: RoBERTa, by Liu and others at Facebook AI (MIT)."
