# The App on PostgreSQL, with two workers. .env holds its credentials and POSTGRES_PASSWORD: see docs/app.md.
x-app: &app
  build: .
  depends_on:
    postgres:
      condition: service_healthy
  env_file: .env
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Longer than SHUTDOWN_SECONDS.
  stop_grace_period: 60s

x-settings: &settings
  DATABASE_URL: postgres://codeprov@postgres/codeprov
  PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
  HOST: 0.0.0.0
  PORT: "3000"

name: codeprov

services:
  postgres:
    image: postgres:18
    volumes:
      - queue:/var/lib/postgresql
    environment:
      POSTGRES_USER: codeprov
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, codeprov]
      interval: 5s
      start_period: 60s

  web:
    <<: *app
    environment:
      <<: *settings
      ROLE: web
    # For a proxy on this host, which ends TLS.
    ports:
      - '127.0.0.1:3000:3000'

  worker:
    <<: *app
    environment:
      <<: *settings
      ROLE: worker
      # Each worker keeps its own pace, and together they should make one write a second.
      WRITES_PER_MINUTE: ${WRITES_PER_MINUTE:-30}
    deploy:
      replicas: 2

volumes:
  queue:
