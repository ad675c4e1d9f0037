EXTRA_DIST += packaging/make_packages.py packaging/linked_libraries.py packaging/library-sources
EXTRA_DIST += packaging/npm-launcher packaging/NOTICE.in

# The objects of unscathed, with every library linked in. The map tells which those were.
EXTRA_PROGRAMS += unscathed-static
unscathed_static_SOURCES = src/cli/main.c
unscathed_static_LDADD = libunscathed.a $(STATIC_LIBS) $(LIBIBERTY_LIBS)
# Debian's libunwind.a cannot go into a position-independent program.
unscathed_static_LDFLAGS = $(filter-out -pie,$(HARDENING_LDFLAGS)) -static -s \
	-Wl,--gc-sections -Wl,-Map=unscathed-static.map
CLEANFILES += unscathed-static unscathed-static.map

# PACKAGE_CPUS=x86_64 leaves the cross build out. CROSS_OPTIONS are for its configure.
PACKAGE_CPUS = $(sort $(host_cpu) aarch64)
cross_cpus = $(filter-out $(host_cpu),$(PACKAGE_CPUS))

packages: all
if !HAVE_LIBDW
	@echo 'The packages need libdw: install libdw-dev, and configure again.' >&2; exit 1
endif
	$(srcdir)/build-aux/install-packages packages
	$(MAKE) unscathed-static
	$(if $(cross_cpus),GOAL=unscathed-static $(srcdir)/tests/aarch64/build aarch64 $(CROSS_OPTIONS))
	rm -rf packages packages.stage
	$(MAKE) -s install-data DESTDIR='$(abs_builddir)/packages.stage' >/dev/null
	$(PYTHON) -B $(srcdir)/packaging/make_packages.py --version $(VERSION) --output packages \
		--data 'packages.stage$(datadir)' --sources packages.stage/sources \
		--build $(host_cpu) . / $(if $(cross_cpus),--build aarch64 aarch64/build aarch64/sysroot)

# Installs what `make packages` wrote, and from a clone.
EXTRA_DIST += tests/e2e/packages.py
check-packages:
	$(PYTHON) -B -m pytest -p no:cacheprovider -q --packages='$(abs_builddir)/packages' $(E2E_FLAGS) \
		$(srcdir)/tests/e2e/packages.py

# All that a release offers. The LGPL wants the source, ours and the libraries', beside the packages.
release: packages deb
	rm -rf release && mkdir release
	cp packages/unscathed-* $(distdir).tar.gz deb/unscathed_*.deb release
	$(srcdir)/packaging/library-sources packages.stage/sources release/$(distdir)-library-sources.tar
	cd release && sha256sum unscathed* >SHA256SUMS

.PHONY: packages check-packages release
