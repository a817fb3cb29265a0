PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
WORKSHOP := --profile workshop --require-tool find_service
GOOD_SAMPLES := sample_servers/catalogue_quarkus sample_servers/catalogue_fastmcp sample_servers/catalogue_typescript

.PHONY: shared-mutants typescript-draws classes java-draws slips sdk-tables setup maven-slips accuracy draws real-mutants bench regressions demo test test-slow test-model lint lock docs mutmut mutmut-sample

setup: $(READY)

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.lock --editable .
	touch $@

# The flawed sample must fail, with status 1 and no other.
demo: $(READY)
	$(BIN)/mcp-conformance check $(GOOD_SAMPLES) $(WORKSHOP)
	$(BIN)/mcp-conformance check sample_servers/catalogue_flawed $(WORKSHOP); test $$? -eq 1
	for sample in $(GOOD_SAMPLES); do $(BIN)/mcp-conformance mutate $$sample $(WORKSHOP) || exit 1; done

# Many tests start a process, which would compile the sources again where Python may not write bytecode.
test: $(READY)
	$(BIN)/python -m compileall -q conformance
	$(BIN)/pytest -q -n auto

test-slow: $(READY)
	$(BIN)/pytest -q -n auto --dist loadfile -m '(java or download) and not model'

# Needs LLM_ENDPOINT and LLM_MODEL: see docs/reference/models.md.
test-model: $(READY)
	$(BIN)/pytest -q -rs -m model

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/python -m conformance.report.rules.markdown > docs/reference/rules.md
	$(BIN)/python schemas/generate.py

# Some cases only: make bench CASES="small scale"
bench: $(READY)
	$(BIN)/python benchmarks/speed.py $(CASES)

# How exactly real projects are read: the table of docs/reference/reading.md.
accuracy: $(READY)
	$(BIN)/python benchmarks/accuracy.py

java-draws: $(READY)
	$(BIN)/python benchmarks/java_draws.py

# The same on Python servers drawn at random: the second table of that page.
draws: $(READY)
	$(BIN)/python benchmarks/draws.py

# The same on TypeScript and JavaScript servers. It needs npm, to download them.
typescript-draws: $(READY)
	$(BIN)/python benchmarks/typescript_draws.py

# The totals of docs/guides/mutation.md. Another profile: make real-mutants OPTIONS="--profile all"
real-mutants: $(READY)
	$(BIN)/python benchmarks/real_mutants.py $(OPTIONS)

# Whether mutants that share a copy have the same results as alone.
shared-mutants: $(READY)
	$(BIN)/python benchmarks/shared_mutants.py

# What changed in `check` and `inspect` on real projects since a revision: make regressions BASE=main
BASE ?= HEAD
regressions: $(READY)
	$(BIN)/python benchmarks/regressions.py $(BASE)

# Seeded slips in the Java samples, judged by the real build. Needs Maven and a JDK.
maven-slips: $(READY)
	$(BIN)/python benchmarks/maven_slips.py --seed $(SEED)

# The Python figure of docs/reference/starting.md.
slips: $(READY)
	$(BIN)/python benchmarks/slips.py $(SEED) 30

# The figures of docs/guides/marks.md.
classes: $(READY)
	$(BIN)/python benchmarks/classes.py

# After a release of mcp, fastmcp or pydantic.
sdk-tables: $(READY)
	$(BIN)/python scripts/sdk_tables.py

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev --output-file requirements.lock

# Resumes where it stopped. One module: make mutmut ONLY='conformance.checking.scoring.*'
mutmut: $(READY)
	$(BIN)/mutmut run $(if $(ONLY),'$(ONLY)')
	$(BIN)/mutmut results --all true | $(BIN)/python benchmarks/mutmut_share.py

# An estimate from a seeded sample, in a fraction of the time. The first run only lists the mutants.
SAMPLE ?= 500
SEED ?= 0
mutmut-sample: $(READY)
	$(BIN)/mutmut run 'conformance.checking.columns.*'
	$(BIN)/mutmut results --all true | $(BIN)/python benchmarks/mutmut_sample.py $(SAMPLE) $(SEED) | xargs $(BIN)/mutmut run
	$(BIN)/mutmut results --all true | $(BIN)/python benchmarks/mutmut_share.py
