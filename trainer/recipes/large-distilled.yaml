# A six-layer MiniLM, distilled from large-techniques.yaml's bundle.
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
  - encoder: sentence-transformers/all-MiniLM-L6-v2
    dropout: 0.05
    stages:
      - data:
          - {file: posts.unlabelled.jsonl, teacher: &teacher models/large/techniques}
          - &unlabelled_taught
            file: posts.unlabelled.jsonl
            hold_out: [1, 3]
            teacher: *teacher
            augment: &changes
              copies: 1
              rate: 0.2
              methods: [splice, bury, hashtag, synonym, splice, disguise, delete]
          - &random_taught {file: posts.random.jsonl, teacher: *teacher, augment: {<<: *changes, copies: 2}}
          - &mined_taught {file: posts.mined.jsonl, teacher: *teacher, augment: {<<: *changes, copies: 2}}
          - &written_taught {file: posts.written.jsonl, teacher: *teacher, augment: {<<: *changes, copies: 10}}
          - {file: posts.random.jsonl}
          - {file: posts.mined.jsonl}
          - {file: posts.written.jsonl}
        epochs: 4
        learning_rate: 3.0e-4
        head_rate_factor: 3
        batch_tokens: 12288
      - data:
          - {file: posts.unlabelled.jsonl, teacher: *teacher, share: 0.5}
          - {<<: *unlabelled_taught, share: 0.1}
          - {<<: *random_taught, share: 0.5}
          - {<<: *mined_taught, share: 0.3}
          - {<<: *written_taught, share: 0.2}
          - {file: posts.random.jsonl}
          - {file: posts.mined.jsonl, share: 0.5}
          - {file: posts.written.jsonl}
          - {file: posts.random.jsonl, augment: &padded {copies: 3, methods: [bury, hashtag, bury]}, share: 0.3}
          - {file: posts.written.jsonl, augment: *padded, share: 0.5}
        epochs: 1
        learning_rate: 6.0e-5
        head_rate_factor: 3
        batch_tokens: 8192
validation: posts.validation.jsonl
share_files: true
terms: >-
  Suasion's techniques models for posts learned from no research-only data.
  Their sources' stated licences allow commercial use, and none speaks for a platform's own terms.
credits:
  - "Encoder: all-MiniLM-L6-v2, by the Sentence Transformers project (Apache 2.0)."
