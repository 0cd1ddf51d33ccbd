# For SASL, add sasl_mechanism and sasl_username here, and put SUASION_SASL_PASSWORD in a Secret named suasion.
brokers: [kafka:9092]
topic: posts
group: suasion
listen: 0.0.0.0:9090
