EXTRA_DIST += tests/fuzz

fuzz:
	$(srcdir)/tests/fuzz/run '$(abs_top_builddir)/fuzz'

.PHONY: fuzz
