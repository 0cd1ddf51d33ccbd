# One Apache Kafka broker on 127.0.0.1:9092, and Suasion reading its topic "posts". For trials: nothing is replicated.
name: suasion

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0

  topics:
    image: apache/kafka:4.4.0
    depends_on: [kafka]
    restart: on-failure
    entrypoint: /opt/kafka/bin/kafka-topics.sh
    command: [--bootstrap-server=kafka:19092, --create, --if-not-exists, --topic=posts, --partitions=4]

  suasion:
    image: suasion:cpu
    pull_policy: never
    build: {context: .., target: cpu}
    depends_on:
      topics: {condition: service_completed_successfully}
    command: [run, --brokers=kafka:19092, --create-topics, --listen=0.0.0.0:9090]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped
    stop_grace_period: 35s
    read_only: true
    cap_drop: [ALL]
