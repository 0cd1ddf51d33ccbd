groups:
  - name: suasion
    rules:
      - alert: SuasionAbsent
        expr: absent(suasion_ready)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Suasion process is reporting, so neither is its lag.
      - alert: SuasionNotReady
        expr: suasion_ready == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The process cannot join its group. Its log names the request that fails.
      - alert: SuasionStuck
        expr: suasion_stalled_seconds > 60
        labels: {severity: critical}
        annotations:
          summary: A worker is stuck. Send SIGQUIT, which prints the stacks, and start the process again.
      - alert: SuasionFallingBehind
        expr: >-
          max by (job, topic) (suasion_lag_seconds) > 300
          and deriv(max by (job, topic) (suasion_lag_seconds)[10m:]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Lag is over five minutes and rising. Add processes or cores, or drop a task.
      - alert: SuasionCannotRead
        expr: suasion_input_wait_seconds > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A partition has no leader, or an open transaction blocks it. The log says which.
      - alert: SuasionCannotWrite
        expr: suasion_output_wait_seconds > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Kafka is not taking writes. Check the output topics' leaders and in-sync replicas.
      - alert: SuasionLostOffsets
        expr: suasion_lost_offsets_total > 0
        labels: {severity: critical}
        annotations:
          summary: Retention deleted posts before they were judged. The log has their ranges.
      - alert: SuasionDeadLetters
        expr: increase(suasion_dead_letters_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Records failed. Read their suasion-reason header, fix the cause, and redrive.
      - alert: SuasionResultsRefused
        expr: increase(suasion_refused_results_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: An output topic refuses results. Raise its max.message.bytes, and redrive.
      - alert: SuasionSkipsEverything
        expr: >-
          sum by (job) (rate(suasion_records_total{outcome="skipped"}[15m])) > 0
          unless sum by (job) (rate(suasion_records_total{outcome="scored"}[15m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Records arrive and none is scored. Run "suasion check", fix the rule, and replay the gap.
      - alert: SuasionReloadFailed
        expr: increase(suasion_reloads_total{result="failed"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: The new models did not load and the old ones still serve. A restart would fail.
      - alert: SuasionOutOfMemory
        expr: suasion_out_of_memory_total > 0
        labels: {severity: warning}
        annotations:
          summary: A batch did not fit in memory, so batches are smaller until the models are loaded again. Lower batch_tokens.
  - name: suasion-drift
    # Each count of the last hour is compared with what the same hour's share of the day before would give.
    # A count under 50, or a day before with under 1,000 posts, is too little to judge.
    rules:
      - record: suasion:scored:increase1h
        expr: sum by (job) (increase(suasion_records_total{outcome="scored"}[1h]))
      - record: suasion:flagged:increase1h
        expr: sum by (job) (increase(suasion_flagged_total[1h]))
      - record: suasion:flagged:expected1h
        expr: suasion:flagged:increase1h offset 1d * suasion:scored:increase1h / (suasion:scored:increase1h offset 1d >= 1000)
      - record: suasion:labels:increase1h
        expr: sum by (job, task, label) (increase(suasion_labels_total{task!~"spans|discourse|plausibility"}[1h]))
      - record: suasion:labels:expected1h
        expr: >-
          suasion:labels:increase1h offset 1d
          * on (job) group_left () (suasion:scored:increase1h / (suasion:scored:increase1h offset 1d >= 1000))
      - alert: SuasionFlaggedShareDrifts
        expr: >-
          (suasion:flagged:increase1h >= 50 and suasion:flagged:increase1h > 2 * suasion:flagged:expected1h)
          or (suasion:flagged:expected1h >= 50 and suasion:flagged:expected1h > 2 * suasion:flagged:increase1h)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The flagged share has doubled or halved since yesterday. Read the queue, and look for a new model, setting or source.
      - alert: SuasionLabelRateDrifts
        # "unless" also catches a label that has no series on one of the two days.
        expr: >-
          ((suasion:labels:increase1h >= 50 and on (job) suasion:scored:increase1h offset 1d >= 1000)
            unless suasion:labels:increase1h <= 2 * suasion:labels:expected1h)
          or (suasion:labels:expected1h >= 50 unless suasion:labels:expected1h <= 2 * suasion:labels:increase1h)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A label's rate has doubled or halved since yesterday. Read some of its posts, and look for a new model, setting or source.
