# promtool test rules alerts_test.yaml
# Each series has one slope for a day, and another for three hours. A step is ten minutes.
rule_files: [alerts.yaml]
evaluation_interval: 10m
tests:
  - interval: 10m
    input_series:
      # Three times the posts, at the same shares.
      - series: 'suasion_records_total{job="busier", outcome="scored"}'
        values: 0+2000x144 294000+6000x17
      - series: 'suasion_flagged_total{job="busier"}'
        values: 0+20x144 2940+60x17
      - series: 'suasion_labels_total{job="busier", task="techniques", label="Doubt"}'
        values: 0+100x144 14700+300x17
      # The flagged share and one label rise, and a new label appears.
      - series: 'suasion_records_total{job="rise", outcome="scored"}'
        values: 0+2000x144 290000+2000x17
      - series: 'suasion_flagged_total{job="rise"}'
        values: 0+20x144 2940+60x17
      - series: 'suasion_labels_total{job="rise", task="techniques", label="Doubt"}'
        values: 0+100x144 14700+300x17
      - series: 'suasion_labels_total{job="rise", task="techniques", label="Slogans"}'
        values: _x145 0+100x17
      # Nothing is flagged, and a label has no series after a restart.
      - series: 'suasion_records_total{job="fall", outcome="scored"}'
        values: 0+2000x144 290000+2000x17
      - series: 'suasion_flagged_total{job="fall"}'
        values: 0+20x144 2880+0x17
      - series: 'suasion_labels_total{job="fall", task="techniques", label="Doubt"}'
        values: 0+100x144
      # Too few to judge.
      - series: 'suasion_records_total{job="few", outcome="scored"}'
        values: 0+2000x144 290000+2000x17
      - series: 'suasion_flagged_total{job="few"}'
        values: 0+1x144 149+5x17
      - series: 'suasion_labels_total{job="few", task="techniques", label="Doubt"}'
        values: 0+1x144 149+5x17
    alert_rule_test:
      - {eval_time: 12h, alertname: SuasionFlaggedShareDrifts, exp_alerts: []}
      - {eval_time: 12h, alertname: SuasionLabelRateDrifts, exp_alerts: []}
      - eval_time: 27h
        alertname: SuasionFlaggedShareDrifts
        exp_alerts:
          - exp_labels: {job: rise, severity: warning}
            exp_annotations: &flagged
              summary: The flagged share has doubled or halved since yesterday. Read the queue, and look for a new model, setting or source.
          - {exp_labels: {job: fall, severity: warning}, exp_annotations: *flagged}
      - eval_time: 27h
        alertname: SuasionLabelRateDrifts
        exp_alerts:
          - exp_labels: {job: rise, task: techniques, label: Doubt, severity: warning}
            exp_annotations: &label
              summary: A label's rate has doubled or halved since yesterday. Read some of its posts, and look for a new model, setting or source.
          - {exp_labels: {job: rise, task: techniques, label: Slogans, severity: warning}, exp_annotations: *label}
          - {exp_labels: {job: fall, task: techniques, label: Doubt, severity: warning}, exp_annotations: *label}
