EXTRA_DIST += \
	tests/aarch64/build \
	tests/aarch64/image \
	tests/aarch64/init \
	tests/aarch64/kernel \
	tests/aarch64/run \
	tests/aarch64/unpack

# E2E_FLAGS chooses tests, as in: make check-aarch64 E2E_FLAGS=tests/e2e/test_files.py
check-aarch64:
	$(srcdir)/tests/aarch64/run aarch64 $(E2E_FLAGS)

.PHONY: check-aarch64
