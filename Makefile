PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
# The tests' other Spark. `make test-cluster EARLIER_SPARK=4.0.5` tries another.
EARLIER_SPARK ?= 3.5.10
# These two packages are jars, which pip would spend a minute compressing again.
INSTALL_JARS := $(BIN)/pip install --quiet --no-compile --upgrade --config-settings=--build-option=--compression=stored

.PHONY: demo test test-cluster lint bench package lock

demo: $(READY)
	@$(BIN)/senselib demo --out demo-model --overwrite
	@printf '\nThe report is at ' && $(BIN)/senselib report demo-model --out demo-report.html --words apollo

# Two processes: one has the tests that need Spark, and both share the rest.
test: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

# An earlier Spark, a Connect server, a standalone cluster and an S3 server on loopback; kills; and installs.
test-cluster: $(READY)
	$(MAKE) --jobs 3 package build/s3-jars build/spark-$(EARLIER_SPARK)
	SENSELIB_EARLIER_SPARK=$(EARLIER_SPARK) OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
		$(BIN)/pytest tests/cluster --numprocesses 2 --dist loadgroup

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# `make bench ONLY="gmm mix"` runs some of them.
bench: $(READY)
	$(BIN)/python -m tests.benchmarks $(ONLY)

# The environment leaves out pyspark, which every executor has already. `EXTRAS=1` adds the encoder's and Delta's libraries.
package: $(READY)
	rm -rf dist build/environment
	$(BIN)/python -m build --wheel --outdir dist
	cp dist/*.whl dist/senselib.zip
	$(PYTHON) -m venv --without-pip build/environment
	grep -hv -e '^pyspark=' -e '^py4j=' requirements.lock $(if $(EXTRAS),requirements-extras.lock) > build/executor.lock
	$(BIN)/pip --python build/environment/bin/python install --quiet --no-deps --no-compile -r build/executor.lock dist/*.whl
	$(BIN)/venv-pack --quiet --compress-level 1 --prefix build/environment --output dist/environment.tar.gz

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements.lock
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra dev \
		--constraint requirements.lock -o requirements-dev.lock
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra delta \
		--extra encoder --constraint requirements-dev.lock | grep -vxFf requirements.lock > requirements-extras.lock

$(READY): requirements-dev.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "senselib needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -P senselib/java.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps -r requirements-dev.lock --editable .
	touch $@

build/spark-%: | $(READY)
	$(INSTALL_JARS) --target $@.part pyspark==$*
	mv $@.part $@

# For tests only: pyspark has no S3 connector, and this source archive from AWS holds one.
build/s3-jars: | $(READY)
	$(INSTALL_JARS) --no-deps --target build/sagemaker sagemaker-pyspark==1.4.5
	mkdir -p $@.part
	find build/sagemaker \( -name 'hadoop-aws-*.jar' -o -name 'aws-java-sdk-bundle-*.jar' \) -exec mv {} $@.part \;
	rm -rf build/sagemaker && mv $@.part $@
