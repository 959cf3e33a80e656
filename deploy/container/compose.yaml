# After "make package": docker compose -f deploy/container/compose.yaml up -d
name: phishmark
services:
  phishmark:
    image: phishmark
    build:
      context: ../../dist/image
      dockerfile: ../../deploy/container/Dockerfile
    restart: unless-stopped
    # The milter protocol has no authentication: let only the MTA reach it.
    ports: ["127.0.0.1:7357:7357"]
    volumes:
      - ./config:/etc/phishmark:ro
      - state:/var/lib/phishmark
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Longer than limits.drain_timeout.
    stop_grace_period: 20s
    # The audit log goes to standard output.
    logging:
      driver: local
volumes:
  state:
