# Installing and packing. docs/install.md describes the result.

PREFIX ?= /usr/local
# Some shells leave the tilde of PREFIX=~/.local as it is.
ROOT = $(DESTDIR)$(PREFIX:~/%=$(HOME)/%)
ARCHIVE := suasion-$(shell go env GOOS 2>/dev/null)-$(shell go env GOARCH 2>/dev/null)$(SET)
WHEEL := dist/suasion_trainer-0.0.0-py3-none-any.whl

.PHONY: install install-trainer dist wheel test-dist test-cuda-build

# Each part goes before it is put back: writing over a library would crash a service that is running.
install: build
	rm -rf "$(ROOT)/bin/suasion" "$(ROOT)/lib/suasion" "$(ROOT)/share/suasion/models/starter" "$(ROOT)/share/suasion/models/starter-cuda"
	umask 022 && mkdir -p "$(ROOT)/bin" "$(ROOT)/lib/suasion" "$(ROOT)/share/suasion/models" "$(ROOT)/share/doc/suasion" \
		"$(ROOT)/share/bash-completion/completions" "$(ROOT)/share/zsh/site-functions" "$(ROOT)/share/fish/vendor_completions.d"
	install bin/suasion "$(ROOT)/bin/"
	cp -R $(ONNXRUNTIME) $(if $(SET),.native/lib/cuda) "$(ROOT)/lib/suasion/"
	cp -R $(sort models/starter models/starter$(SET)) "$(ROOT)/share/suasion/models/"
	cp -R LICENSE README.md CHANGELOG.md CONTRIBUTING.md deploy docs "$(ROOT)/share/doc/suasion/"
	scripts/notices.sh >"$(ROOT)/share/doc/suasion/THIRD_PARTY_NOTICES"
	chmod -R a+rX "$(ROOT)/lib/suasion" "$(ROOT)/share/suasion" "$(ROOT)/share/doc/suasion"
	umask 022 && bin/suasion completion bash >"$(ROOT)/share/bash-completion/completions/suasion"
	umask 022 && bin/suasion completion zsh >"$(ROOT)/share/zsh/site-functions/_suasion"
	umask 022 && bin/suasion completion fish >"$(ROOT)/share/fish/vendor_completions.d/suasion.fish"

install-trainer:
	$(if $(DESTDIR),$(error a Python environment cannot be moved, so install-trainer takes no DESTDIR))
	$(PYTHON) -m venv "$(ROOT)/lib/suasion-trainer"
	"$(ROOT)/lib/suasion-trainer/bin/python" -m pip install --disable-pip-version-check --no-cache-dir -c trainer/requirements.txt ./trainer $(TORCH_CONSTRAINT)
	mkdir -p "$(ROOT)/bin"
	ln -sf ../lib/suasion-trainer/bin/suasion-train "$(ROOT)/bin/"

dist:
	rm -rf dist/$(ARCHIVE)
	$(MAKE) install DESTDIR= PREFIX=dist/$(ARCHIVE)
	tar --owner=0 --group=0 -czf dist/$(ARCHIVE).tar.gz -C dist $(ARCHIVE)
	rm -rf dist/$(ARCHIVE)

wheel: $(TRAINER)
	rm -rf trainer/build
	.venv/bin/python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist ./trainer

test-dist: dist wheel
	scripts/check-dist.sh dist/$(ARCHIVE).tar.gz
	scripts/check-trainer-package.sh $(WHEEL)

# With no GPU in sight the CUDA build must refuse to start, and its float16 models must still serve on a CPU.
# Stand-ins for the CUDA libraries then show which kernels a GPU would be given.
test-cuda-build:
	$(MAKE) build DEVICE=cuda
	CUDA_VISIBLE_DEVICES= bin/suasion demo --device cuda 2>&1 | \
		grep -E "CUDA cannot be used on GPU 0.*(libcu[a-zA-Z]*\.so|CUDA failure)"
	bin/suasion demo --models models/starter-cuda
	cd trainer && ../.venv/bin/pytest -m cuda
