# docker build --file docker/Dockerfile --tag senselib .
FROM python:3.11-slim-bookworm

# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless procps tini \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/senselib
# --build-arg EXTRAS=1 adds the encoder's and Delta's libraries.
ARG EXTRAS=
COPY requirements.lock requirements-extras.lock ./
# hadolint ignore=SC2086
RUN pip install --no-cache-dir --no-deps -r requirements.lock ${EXTRAS:+-r requirements-extras.lock}
COPY pyproject.toml README.md LICENSE ./
COPY senselib senselib
COPY jobs jobs
COPY docker/entrypoint.sh /opt/entrypoint.sh
# Put hadoop-aws and its AWS SDK bundle here before building, for s3a://.
COPY docker/jars /usr/local/lib/python3.11/site-packages/pyspark/jars
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 185 --gid 0 --create-home spark

ENV SPARK_HOME=/usr/local/lib/python3.11/site-packages/pyspark
USER 185
WORKDIR /home/spark
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/opt/entrypoint.sh"]
CMD ["senselib", "--help"]
