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
