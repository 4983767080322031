# An application for Docker Compose. shop.yaml is the same application for the operator.
x-shop: &shop
  image: shop:1.4
  environment:
    PGHOST: db
    PGUSER: postgres
    PGPASSWORD: ${DB_PASSWORD}
    REDIS_URL: redis://cache:6379

services:
  web:
    <<: *shop
    ports: ["8080:8080"]
    healthcheck: {test: [CMD, curl, -f, "http://localhost:8080/healthz"]}
    depends_on:
      cache: {condition: service_started}
      migrate: {condition: service_completed_successfully}
  worker:
    <<: *shop
    command: [shop, work]
    depends_on:
      cache: {condition: service_started}
      migrate: {condition: service_completed_successfully}
  migrate:
    <<: *shop
    command: [shop, migrate]
    depends_on: [db]
  cache:
    image: redis:7
  db:
    image: postgres:17
    environment:
      PGDATA: /data/postgres
      POSTGRES_PASSWORD: ${DB_PASSWORD}
    volumes: ["data:/data"]

volumes:
  data:
