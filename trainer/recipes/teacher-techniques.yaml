# The six-layer model and the screen that starter-techniques.yaml starts from. The third stage of the main model is distilled
# from the full model, which "make models-full" builds. It all takes about three hours on one core.
name: teacher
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
      - data:
          - {file: posts.borderline.jsonl}
          - {file: posts.random.jsonl, share: 0.5}
          - {file: posts.mined.jsonl, share: 0.25}
          - {file: posts.written.jsonl, share: 0.6}
          - {file: posts.written.jsonl, augment: *changes, share: 0.05}
        epochs: 1
        learning_rate: 1.5e-4
        head_rate_factor: 5
        batch_tokens: 1536
      - data:
          - {file: posts.unlabelled.jsonl, hold_out: [1, 2], teacher: models/full/techniques, share: 0.45}
          - {file: posts.borderline.jsonl, share: 0.7}
          - {file: posts.random.jsonl, share: 0.4}
          - {file: posts.mined.jsonl, share: 0.15}
          - {file: posts.written.jsonl, share: 0.5}
          - {file: posts.written.jsonl, augment: *changes, share: 0.1}
          - {file: posts.random.jsonl, augment: *changes, share: 0.08}
        epochs: 1
        learning_rate: 1.0e-4
        head_rate_factor: 5
        batch_tokens: 1536
        fixed_scales: true
      # After mostly short posts, bland sentences dilute a loaded one.
      - data:
          - {file: posts.written.jsonl, augment: &buried {copies: 1, methods: [bury]}, share: 0.25}
          - {file: posts.random.jsonl, augment: *buried, share: 0.12}
          - {file: posts.borderline.jsonl, share: 0.07}
          - {file: posts.random.jsonl, share: 0.2}
          - {file: posts.written.jsonl, share: 0.15}
        epochs: 1
        learning_rate: 4.0e-5
        head_rate_factor: 5
        batch_tokens: 1536
  - encoder: sentence-transformers/all-MiniLM-L6-v2
    width: 128
    layers: 2
    dropout: 0
    weight: 0
    tier: 1
    stages:
      - data:
          - {file: posts.borderline.jsonl}
          - {file: posts.random.jsonl}
          - {file: posts.mined.jsonl}
          - {file: posts.written.jsonl}
          - {file: posts.written.jsonl, augment: *changes, share: 0.2}
          - {file: posts.random.jsonl, augment: *changes, share: 0.1}
        epochs: 2
        learning_rate: 1.0e-3
        head_rate_factor: 1
        batch_tokens: 1536
      - data:
          - {file: posts.unlabelled.jsonl, hold_out: [2, 2], teacher: ensemble}
          - {file: posts.borderline.jsonl, teacher: ensemble}
          - {file: posts.written.jsonl, teacher: ensemble}
          - {file: posts.mined.jsonl, hold_out: [1, 2], teacher: ensemble}
          - file: posts.written.jsonl
            augment: {copies: 3, rate: 0.2, methods: [splice, bury, disguise, splice, synonym, delete]}
            teacher: ensemble
        epochs: 2
        learning_rate: 6.0e-4
        head_rate_factor: 1
        batch_tokens: 1536
        fixed_scales: true
      - data:
          - {file: posts.written.jsonl, augment: {copies: 3, methods: [bury]}}
          - {file: posts.random.jsonl, augment: *buried}
          - {file: posts.borderline.jsonl, hold_out: [1, 2], augment: *buried, share: 0.6}
          - {file: posts.unlabelled.jsonl, hold_out: [2, 2], teacher: ensemble, share: 0.3}
          - {file: posts.borderline.jsonl, teacher: ensemble, share: 0.7}
          - {file: posts.written.jsonl, teacher: ensemble}
        epochs: 1
        learning_rate: 3.0e-4
        head_rate_factor: 1
        batch_tokens: 1536
validation: posts.validation.jsonl
terms: >-
  Suasion's techniques models for posts learned from no research-only data.
  Their sources' stated licences allow commercial use, and none speaks for a platform's own terms.
credits:
  - "Reddit comments: GoEmotions, by Demszky and others (CC BY 4.0); informal fallacies, by Sahai and others (MIT); Change My View, by Habernal and others (Apache 2.0)."
  - "Other comments: Civil Comments and Jigsaw (CC0); Wikipedia talk pages, by Pavlopoulos and others (Apache 2.0); sjtuprog/fox-news-comments (MIT); whataboutism, by Phi and others (MIT); toxicity, by Surge AI (MIT)."
  - "Tweets: FiveThirtyEight (CC BY 4.0); Davidson and others (MIT)."
  - "Statements and arguments: Polis, by the Computational Democracy Project (CC BY 4.0); Argotario, by UKP Lab (CC0)."
  - "All techniques and spans are model-labelled, and some posts are model-written."
  - "Encoder: all-MiniLM-L6-v2, by the Sentence Transformers project (Apache 2.0)."
