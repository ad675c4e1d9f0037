# Manual pages and completions: fill_in makes each from its template and the program's tables.
noinst_PROGRAMS = fill_in
fill_in_SOURCES = \
	src/manual/completion.c \
	src/manual/main.c \
	src/manual/mdoc.c \
	src/manual/parts.h

templates = $(srcdir)/src/manual/templates
FILL_IN = $(AM_V_GEN)$(MKDIR_P) $(@D) && ./fill_in $(srcdir)/doc '$(schemadir)' '$(docdir)' <$< >$@.new && mv $@.new $@

manual/%: $(templates)/%.in fill_in $(srcdir)/doc/inventory.schema.json Makefile
	$(FILL_IN)

bashdir = $(datadir)/bash-completion/completions
fishdir = $(datadir)/fish/vendor_completions.d
zshdir = $(datadir)/zsh/site-functions

if CAN_RUN_PROGRAMS
man1_MANS = manual/unscathed.1
man5_MANS = manual/unscathed.conf.5 manual/unscathed-inventory.5
bash_DATA = manual/unscathed.bash
fish_DATA = manual/unscathed.fish
zsh_DATA = manual/_unscathed
endif
CLEANFILES += $(man1_MANS) $(man5_MANS) $(bash_DATA) $(fish_DATA) $(zsh_DATA)
