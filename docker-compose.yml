# docs/deploying.md explains the variables, which belong in a .env file beside this one.
name: chainmark

x-chainmark: &chainmark
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  environment:
    CHAINMARK_URL: ${CHAINMARK_URL:-http://127.0.0.1:${CHAINMARK_PORT:-8000}}
    CHAINMARK_TIME_ZONE: ${CHAINMARK_TIME_ZONE:-UTC}
    DATABASE_URL: postgres://chainmark@postgres/chainmark
    # Not in the URL, where some characters would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    REDIS_URL: redis://redis:6379/0
    CHAINMARK_LOG_LEVEL: ${CHAINMARK_LOG_LEVEL:-INFO}
    CHAINMARK_API_RATE:
    CHAINMARK_CACHE_DAYS:
    CHAINMARK_METRICS_TOKEN:
    CHAINMARK_PROXIES:
    CHAINMARK_OIDC_ISSUER:
    CHAINMARK_OIDC_CLIENT_ID:
    CHAINMARK_OIDC_CLIENT_SECRET:
    CHAINMARK_OIDC_NAME:
    CHAINMARK_OIDC_SCOPES:
    CHAINMARK_STORAGE_URL:
    CHAINMARK_WEBHOOK_ALLOWED_HOSTS:
    AWS_ENDPOINT_URL:
    AWS_DEFAULT_REGION:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    EMAIL_FROM:
    EMAIL_URL:
    HF_TOKEN:
  volumes:
    - home:/data
    - models:/models

x-worker: &worker
  <<: *chainmark
  depends_on:
    web: {condition: service_healthy}
  healthcheck:
    test: [CMD, chainmark, worker, --check]
    interval: 30s
    timeout: 20s
    start_period: 30s

services:
  web:
    <<: *chainmark
    command: [chainmark, start, --host, 0.0.0.0, --no-browser, --no-workers]
    ports:
      - 127.0.0.1:${CHAINMARK_PORT:-8000}:8000
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/ready/")
      interval: 10s
      timeout: 5s
      start_period: 60s

  cpu-worker:
    <<: *worker
    command: [chainmark, worker, --queues, "${CPU_WORKER_QUEUES:-cpu,gpu}"]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    command: [chainmark, worker, --queues, gpu]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: chainmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, since the server that sets up a new volume answers on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, chainmark]
      interval: 5s
      start_period: 30s

  redis:
    image: redis:7
    restart: unless-stopped
    # It only wakes workers, so it has nothing to keep.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  models:
  postgres:
