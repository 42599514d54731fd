# Two replicas behind nginx:
#   HOPSTAGE_TOKEN=... docker compose -f docker/compose.yaml up --build
name: hopstage

x-environment: &environment
  HOPSTAGE_TOKEN: ${HOPSTAGE_TOKEN:?all replicas need the same token}
  HOPSTAGE_PUBLIC_URL: ${HOPSTAGE_PUBLIC_URL:-http://localhost:8888}

x-replica: &replica
  build:
    context: ..
    dockerfile: docker/Dockerfile
    target: ${HOPSTAGE_TARGET:-runtime}
  init: true # Collects what the processes of users' stages leave behind.
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 30s # Longer than --shutdown-timeout.

services:
  replica-a:
    <<: *replica
    environment:
      <<: *environment
      HOPSTAGE_REPLICA: a
  replica-b:
    <<: *replica
    environment:
      <<: *environment
      HOPSTAGE_REPLICA: b
  proxy:
    image: docker.io/library/nginx:stable-alpine
    ports: ["8888:8080"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    restart: unless-stopped
    depends_on:
      replica-a: { condition: service_healthy, restart: true }
      replica-b: { condition: service_healthy, restart: true }
