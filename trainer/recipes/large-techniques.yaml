# LeCun's method (augmented copies first, then the posts themselves, and a mean of members) with the span detector on
# the same encoders. The settings are ours.
# For a GPU. Not run.
name: large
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
  - &member
    encoder: FacebookAI/roberta-large
    lora: 6
    dropout: 0.05
    stages:
      - &augmented
        data:
          - {file: posts.random.jsonl, share: 0.5}
          - {file: posts.mined.jsonl}
          - {file: posts.written.jsonl}
          - &random_changed
            file: posts.random.jsonl
            augment: &changes {copies: 2, methods: [bury, hashtag, disguise, recase, synonym, bury, swap, delete, insert]}
            share: 0.3
          - &mined_changed {file: posts.mined.jsonl, augment: {<<: *changes, copies: 1}, share: 0.25}
          - &written_changed {file: posts.written.jsonl, augment: *changes, share: 0.3}
        epochs: 2
        learning_rate: 5.0e-4
        head_rate_factor: 2
        batch_tokens: 3584
      - &tuned
        data:
          - {file: posts.random.jsonl}
          - {file: posts.mined.jsonl, share: 0.6}
          - {file: posts.written.jsonl, share: 0.7}
          - {<<: *random_changed, share: 0.1}
          - {<<: *written_changed, share: 0.1}
        epochs: 1
        learning_rate: 2.0e-4
        head_rate_factor: 2
        batch_tokens: 3584
  - <<: *member
    dropout: 0.1
    stages: [{<<: *augmented, learning_rate: 6.0e-4}, *tuned]
  - <<: *member
    stages: [{<<: *augmented, learning_rate: 4.0e-4, head_rate_factor: 4}, *tuned]
validation: posts.validation.jsonl
share_files: true
terms: >-
  Suasion's techniques models for posts learned from no research-only data.
  Their sources' stated licences allow commercial use, and none speaks for a platform's own terms.
credits:
  - "Reddit comments: GoEmotions, by Demszky and others (CC BY 4.0); informal fallacies, by Sahai and others (MIT); Change My View, by Habernal and others (Apache 2.0)."
  - "Other comments: Civil Comments and Jigsaw (CC0); Wikipedia talk pages, by Pavlopoulos and others (Apache 2.0); sjtuprog/fox-news-comments (MIT); whataboutism, by Phi and others (MIT); toxicity, by Surge AI (MIT)."
  - "Tweets: FiveThirtyEight (CC BY 4.0); Davidson and others (MIT)."
  - "Statements and arguments: Polis, by the Computational Democracy Project (CC BY 4.0); Argotario, by UKP Lab (CC0)."
  - "All techniques and spans are model-labelled, and some posts are model-written."
  - "Synonyms: WordNet 3.0, by Princeton University."
  - "Encoder: RoBERTa, by Liu and others at Facebook AI (MIT)."
