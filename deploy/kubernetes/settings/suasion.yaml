# For SASL, add sasl_mechanism and sasl_username here, and put SUASION_SASL_PASSWORD in a Secret named suasion.
brokers: [kafka.default.svc:9092]
topic: posts
group: suasion
create_topics: true
listen: 0.0.0.0:9090
