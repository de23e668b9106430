PYTHON ?= python3
BIN := .venv/bin
# Container images often set this, and then each process compiles the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test install check

run: .venv/.runs
	@exec $(BIN)/python manage.py lab

test: install
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 3 --dist loadscope

install: .venv/.tests node_modules/.package-lock.json

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run check

.venv/.runs: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --disable-pip-version-check -r requirements.txt
	touch $@

# slmsuite asks for the desktop build of OpenCV, which would replace ours and needs libGL.
.venv/.tests: .venv/.runs requirements-dev.txt
	$(BIN)/python -m pip install --disable-pip-version-check -r requirements.txt -r requirements-dev.txt
	$(BIN)/python -m pip install --disable-pip-version-check --no-deps slmsuite==0.5.0
	touch $@

# Without Node.js, the accessibility tests are skipped and say so.
node_modules/.package-lock.json: package-lock.json
	if command -v npm >/dev/null; then npm ci --no-audit --no-fund; fi
