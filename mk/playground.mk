# The playground's tests drive the chromium on PATH. Where there is none, Debian's is installed.
.PHONY: chromium
test-servers: chromium

chromium: APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get
chromium:
	@command -v chromium >/dev/null || { $(APT) update && $(APT) install --yes --no-install-recommends chromium; }
