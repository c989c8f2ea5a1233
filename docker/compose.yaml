# A cluster to try things on. The S3 server keeps its objects in memory and accepts any keys.
#   docker compose --file docker/compose.yaml up --build
x-spark: &spark
  image: senselib
  build: {context: .., dockerfile: docker/Dockerfile}
  environment:
    AWS_ACCESS_KEY_ID: local
    AWS_SECRET_ACCESS_KEY: local
    AWS_REGION: us-east-1
    AWS_ENDPOINT_URL: http://s3:5000
    AWS_EC2_METADATA_DISABLED: "true"

x-worker: &worker
  <<: *spark
  command: [worker, --work-dir, /home/spark/work, --cores, "2", --memory, 4g, "spark://master:7077"]
  depends_on: [master]

services:
  master:
    <<: *spark
    command: [master, --host, master]
    ports: ["127.0.0.1:8080:8080"]
  worker-1: *worker
  worker-2: *worker
  s3:
    image: motoserver/moto:latest
    ports: ["127.0.0.1:5000:5000"]
