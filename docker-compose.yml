# Neo4j in Docker, instead of the server that urbangraph starts by itself:
#
#   export NEO4J_URI=bolt://127.0.0.1:7687 NEO4J_PASSWORD=$(openssl rand -hex 16)
#   docker compose up --detach --wait
#
# The first start fixes the password, so keep it.
services:
  neo4j:
    image: neo4j:5.26.30-community
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose a password of at least 8 characters, without a slash}
      NEO4J_server_memory_heap_max__size: ${URBANGRAPH_HEAP_MB:-2048}m
      NEO4J_server_memory_pagecache_size: ${URBANGRAPH_PAGE_CACHE_MB:-1024}m
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 5s
      retries: 60
    stop_grace_period: 5m

volumes:
  data:
