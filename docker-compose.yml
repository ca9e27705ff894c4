# docs/deployment.md says what to put in .env. Nothing here has a default secret.
name: galley

x-galley: &galley
  build: .
  restart: unless-stopped
  init: true
  user: "1000:1000"
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    GALLEY_SECRET_KEY: ${GALLEY_SECRET_KEY:?set it in .env to 50 random characters}
    DATABASE_URL: postgres://galley:${POSTGRES_PASSWORD:?set it in .env to random letters and digits}@postgres/galley
    REDIS_URL: redis://redis:6379/0
    GALLEY_STORAGE_DIR: /storage
    GALLEY_LOG_FORMAT: json
  volumes:
    - storage:/storage
    - cache:/data

x-background: &background
  <<: *galley
  depends_on:
    web: {condition: service_healthy} # it migrates
  healthcheck:
    test: [CMD, galley, health]
    interval: 60s
    timeout: 20s
    start_period: 60s

services:
  web:
    <<: *galley
    command: [galley, web, --bind, "0.0.0.0:8000"]
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    # Not /healthz: that also waits for the workers, which wait for this.
    healthcheck:
      # http.client, unlike urllib and curl, ignores the proxy variables.
      test:
        - CMD
        - python
        - -c
        - >-
          import http.client, sys; web = http.client.HTTPConnection('127.0.0.1:8000');
          web.request('GET', '/healthz?only=web'); sys.exit(web.getresponse().status != 200)
      interval: 10s
      timeout: 5s
      start_period: 60s

  interactive:
    <<: *background
    command: [galley, worker, interactive]

  bulk:
    <<: *background
    command: [galley, worker, bulk]

  beat:
    <<: *background
    command: [galley, beat]

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    user: redis
    # It holds only messages, and the sweep sends those again from the database.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s

  postgres:
    image: postgres:15-bookworm # no newer than the image's pg_dump, which galley backup runs
    restart: unless-stopped
    user: postgres
    environment:
      POSTGRES_USER: galley
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env to random letters and digits}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=galley]
      interval: 10s

volumes:
  storage:
  cache:
  database:
