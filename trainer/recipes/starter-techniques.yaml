# Techniques and spans for posts, in one pass, and a screen before them. The main model is the teacher's first four layers,
# which learn to imitate all six. Train teacher-techniques.yaml first.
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
  - encoder: &teacher runs/teacher-techniques/bundle
    layers: 4
    dropout: 0
    stages:
      - data:
          - {file: posts.borderline.jsonl}
          - {file: posts.random.jsonl}
          - {file: posts.mined.jsonl}
          - {file: posts.written.jsonl}
          - {file: posts.written.jsonl, augment: &buried {copies: 1, methods: [bury]}, share: 0.15}
          - {file: posts.random.jsonl, augment: *buried, share: 0.08}
        <<: &main {imitate: {teacher: *teacher}, epochs: 1, head_rate_factor: 1, batch_tokens: 1536}
        learning_rate: 1.5e-4
      - data:
          - &unlabelled {file: posts.unlabelled.jsonl, labels: false, hold_out: [6, 6], share: 0.25}
          - {file: posts.borderline.jsonl}
          - {file: posts.random.jsonl}
          - {file: posts.mined.jsonl, share: 0.7}
          - {file: posts.written.jsonl}
          - {file: posts.written.jsonl, augment: *buried, share: 0.2}
          - {file: posts.random.jsonl, augment: *buried, share: 0.12}
        <<: *main
        learning_rate: 1.2e-4
      - data:
          - {file: posts.written.jsonl, augment: *buried, share: 0.25}
          - {file: posts.random.jsonl, augment: *buried, share: 0.12}
          - {file: posts.borderline.jsonl, share: 0.07}
          - {file: posts.random.jsonl, share: 0.3}
          - {file: posts.written.jsonl, share: 0.25}
        <<: *main
        learning_rate: 4.0e-5
        fixed_scales: true
      # Imitation alone lets bland sentences dilute a loaded one.
      - data:
          - {file: posts.written.jsonl, augment: {copies: 3, methods: [bury]}, share: 0.16}
          - {file: posts.random.jsonl, augment: *buried, share: 0.08}
          - {file: posts.mined.jsonl, hold_out: [1, 2], augment: *buried, share: 0.12}
          - {file: posts.borderline.jsonl, share: 0.06}
          - {file: posts.random.jsonl, share: 0.18}
          - {file: posts.written.jsonl, share: 0.15}
        epochs: 2
        cycle: epoch
        average_from: 1
        learning_rate: 4.5e-5
        head_rate_factor: 5
        batch_tokens: 1536
  - encoder: *teacher
    encoder_member: 2
    dropout: 0
    weight: 0
    tier: 1
    stages:
      - data:
          - {<<: *unlabelled, share: 0.4}
          - &everyday {file: posts.everyday.jsonl, labels: false, share: 0.3}
          - &borderline {file: posts.borderline.jsonl, labels: false, share: 0.6}
          - &random {file: posts.random.jsonl, labels: false}
          - &mined {file: posts.mined.jsonl, labels: false, share: 0.4}
          - &written {file: posts.written.jsonl, labels: false}
        <<: &screen {imitate: {teacher: *teacher, state_weight: 6}, epochs: 1, head_rate_factor: 1, batch_tokens: 2048}
        learning_rate: 8.0e-4
      - data:
          - {<<: *unlabelled, share: 0.5}
          - *everyday
          - {<<: *borderline, share: 0.7}
          - *random
          - {<<: *mined, share: 0.5}
          - *written
          - &written_buried {<<: *written, augment: *buried, share: 0.2}
          - &random_buried {<<: *random, augment: *buried, share: 0.2}
        <<: *screen
        imitate: &closely {teacher: *teacher, state_weight: 12}
        epochs: 4
        learning_rate: 1.5e-3
      # The screen must know the rare words that get an everyday comment flagged, so it sees many changed copies.
      - data:
          - {<<: *unlabelled, share: 0.5}
          - {<<: *everyday, augment: {copies: 3, rate: 0.25, methods: [splice, synonym, splice]}, share: 1}
          - &written_changed
            <<: *written
            augment: &changes {copies: 3, rate: 0.25, methods: [splice, synonym, splice, disguise, splice, delete]}
          - {<<: *borderline, share: 0.5}
          - {<<: *random, share: 0.5}
          - {<<: *mined, share: 0.5}
          - {<<: *written, share: 0.5}
          - {<<: *written_buried, share: 0.25}
          - {<<: *random_buried, share: 0.25}
        <<: *screen
        imitate: *closely
        epochs: 2
        learning_rate: 1.2e-3
      - data:
          - {<<: *everyday, share: 1}
          - {<<: *everyday, augment: {<<: *changes, copies: 2}, share: 1}
          - *written_changed
          - {<<: *borderline, share: 1}
          - *random
          - *written
          - {<<: *written_buried, share: 1}
          - {<<: *random_buried, share: 1}
        <<: *screen
        imitate: {teacher: ensemble, state_weight: 6}
        learning_rate: 5.0e-4
        fixed_scales: true
validation: posts.validation.jsonl
false_alarms: 0.055
# Most flagged posts in that file are plainly loaded. On an everyday stream, where more are doubtful, the same cut loses more.
screen_recall: 0.996
share_files: true
terms: >-
  Suasion's techniques models for posts learned from no research-only data.
  Their sources' stated licences allow commercial use, and none speaks for a platform's own terms.
credits:
  - "Synonyms: WordNet 3.0, by Princeton University."
