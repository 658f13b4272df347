# One server: SQLite and the media on one volume, and a container for each process. See docs/deploying.md.
name: voxfold

x-locked: &locked
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-voxfold: &voxfold
  <<: *locked
  image: voxfold:0.1.0
  pull_policy: never
  read_only: true
  networks: [inner]
  volumes: ["data:/data", "scratch:/scratch"]
  # Further VOXFOLD_ settings.
  env_file: [{path: settings.env, required: false}]

x-environment: &environment
  VOXFOLD_HOST: 0.0.0.0
  VOXFOLD_GRPC_PORT: "8751"
  VOXFOLD_BROKER_URL: nats://broker:4222
  VOXFOLD_SECRET: ${VOXFOLD_SECRET:?put it in .env, as docs/deploying.md shows}
  VOXFOLD_METRICS_TOKEN: ${VOXFOLD_METRICS_TOKEN:?put it in .env, as docs/deploying.md shows}

x-service: &service
  <<: *voxfold
  depends_on: [broker]
  mem_limit: 4g
  environment:
    <<: *environment
    VOXFOLD_METRICS_PORT: "8752"
    VOXFOLD_SLOTS: ${VOXFOLD_SLOTS:-2}
    # Only the gateway can be reached from outside the inner network, and it ends TLS.
    VOXFOLD_BEHIND_TLS_PROXY: "true"
  healthcheck:
    test: [CMD, python, -m, voxfold.probe, ready, localhost]
    timeout: 15s
    start_period: 10m

services:
  gateway:
    <<: *voxfold
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    command: [voxfold, service, gateway]
    depends_on: [broker]
    mem_limit: 1g
    networks: [inner, outer]
    ports:
      - "${LISTEN_ON:-127.0.0.1}:8750:8750"
      - "${LISTEN_ON:-127.0.0.1}:8751:8751"
      # Nothing listens behind this one until VOXFOLD_DICOM_PORT is 11112.
      - "${LISTEN_ON:-127.0.0.1}:11112:11112"
    # The second holds what no service needs to know, such as VOXFOLD_OIDC.
    env_file: [{path: settings.env, required: false}, {path: hospital.env, required: false}]
    secrets: [tls_cert, tls_key]
    environment:
      <<: *environment
      VOXFOLD_DICOM_HOST: 0.0.0.0
      VOXFOLD_TLS_CERT: /run/secrets/tls_cert
      VOXFOLD_TLS_KEY: /run/secrets/tls_key
      VOXFOLD_SERVICE_ADDRESSES: >-
        {"audio": "audio:8751", "video": "video:8751", "inference": "inference:8751",
        "classification": "classification:8751", "views": "views:8751"}

  audio: {<<: *service, command: [voxfold, service, audio]}
  video: {<<: *service, command: [voxfold, service, video]}
  inference: {<<: *service, command: [voxfold, service, inference]}
  classification: {<<: *service, command: [voxfold, service, classification]}
  views: {<<: *service, command: [voxfold, service, views]}

  broker:
    <<: *voxfold
    command: [nats-server, --config, /etc/voxfold/nats.conf]
    mem_limit: 1g
    volumes: ["streams:/data", "./nats.conf:/etc/voxfold/nats.conf:ro"]
    environment:
      # nats-server parses the value, and would take a password that starts with digits for a number.
      QUOTED_SECRET: '"${VOXFOLD_SECRET}"'

  prometheus:
    <<: *locked
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    command: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus, --storage.tsdb.retention.time=90d]
    mem_limit: 1g
    # It asks for no credential, so it has no port of its own. Grafana shows its data and its alerts.
    networks: [inner]
    secrets: [metrics_token]
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yaml:/etc/prometheus/prometheus.yaml:ro
      - ../monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro

  grafana:
    <<: *locked
    profiles: [monitoring]
    image: grafana/grafana:12.1.1
    mem_limit: 1g
    networks: [inner, outer]
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?put it in .env, as docs/deploying.md shows}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    volumes:
      - grafana:/var/lib/grafana
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/voxfold.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/voxfold.yaml:ro
      - ../monitoring/dashboards:/etc/grafana/voxfold:ro

networks:
  inner: {internal: true}
  outer: {}

volumes: {data: {}, scratch: {}, streams: {}, prometheus: {}, grafana: {}}

secrets:
  tls_cert: {file: "${TLS_CERT_FILE:?put it in .env, as docs/deploying.md shows}"}
  tls_key: {file: "${TLS_KEY_FILE:?put it in .env, as docs/deploying.md shows}"}
  metrics_token: {environment: VOXFOLD_METRICS_TOKEN}
