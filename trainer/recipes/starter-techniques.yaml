# Techniques and spans for posts, in one pass. It takes about an hour on one core.
name: starter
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
  - encoder: sentence-transformers/all-MiniLM-L6-v2
    dropout: 0
    stages:
      - data:
          - {file: posts.random.jsonl}
          - {file: posts.mined.jsonl}
          - {file: posts.written.jsonl}
          - {file: posts.written.jsonl, augment: &changes {copies: 2, methods: [bury, hashtag, bury, disguise]}, share: 0.15}
          - {file: posts.random.jsonl, augment: *changes, share: 0.1}
        epochs: 3
        learning_rate: 1.5e-4
validation: posts.validation.jsonl
share_files: true
terms: >-
  The starter techniques model learned from no research-only data.
  Its sources' stated licences allow commercial use, and none speaks for a platform's own terms.
credits:
  - "Reddit comments: GoEmotions, by Demszky and others (CC BY 4.0); informal fallacies, by Sahai and others (MIT); Change My View, by Habernal and others (Apache 2.0)."
  - "Other comments: Civil Comments and Jigsaw (CC0); Wikipedia talk pages, by Pavlopoulos and others (Apache 2.0); sjtuprog/fox-news-comments (MIT); whataboutism, by Phi and others (MIT); toxicity, by Surge AI (MIT)."
  - "Tweets: FiveThirtyEight (CC BY 4.0); Davidson and others (MIT)."
  - "Statements and arguments: Polis, by the Computational Democracy Project (CC BY 4.0); Argotario, by UKP Lab (CC0)."
  - "All techniques and spans are model-labelled, and some posts are model-written."
  - "Encoder: all-MiniLM-L6-v2, by the Sentence Transformers project (Apache 2.0)."
