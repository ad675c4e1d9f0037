# These print the figures of doc/performance.md. Run them on a machine that is otherwise idle.
EXTRA_PROGRAMS = tests/bench/floor tests/bench/load
tests_bench_load_LDADD = -lpthread
EXTRA_DIST += tests/bench/measure.py tests/bench/overhead.py tests/bench/scale.py

bench: unscathed tests/bench/floor tests/bench/load
	$(PYTHON) -B $(srcdir)/tests/bench/overhead.py .

bench-reads: unscathed tests/bench/load
	$(PYTHON) -B $(srcdir)/tests/bench/overhead.py . reads

bench-scale: unscathed tests/bench/load
	$(PYTHON) -B $(srcdir)/tests/bench/scale.py .

EXTRA_DIST += tests/bench/history.py
bench-history: unscathed tests/bench/floor
	$(PYTHON) -B $(srcdir)/tests/bench/history.py .

EXTRA_DIST += tests/bench/naming.py
bench-naming: unscathed
	PATH='$(abs_top_srcdir)/build/runners/bin':$$PATH $(PYTHON) -B $(srcdir)/tests/bench/naming.py .

EXTRA_DIST += tests/bench/against.py
bench-against: unscathed tests/bench/load
	$(PYTHON) -B $(srcdir)/tests/bench/against.py . '$(OTHER)' $(ONLY)

.PHONY: bench-against bench-reads bench-naming bench-history bench bench-scale
