libunscathed_a_SOURCES += \
	src/report/comparison.c \
	src/report/comparison.h \
	src/report/escape_text.c \
	src/report/escape_text.h \
	src/report/formats.h \
	src/report/html.c \
	src/report/junit.c \
	src/report/markdown.c \
	src/report/net_change.c \
	src/report/net_change.h \
	src/report/options.h \
	src/report/own_frames.c \
	src/report/own_frames.h \
	src/report/page.c \
	src/report/page.h \
	src/report/proposal.c \
	src/report/proposal.h \
	src/report/replay.c \
	src/report/replay.h \
	src/report/replay_json.c \
	src/report/replay_text.c \
	src/report/replay_version.c \
	src/report/replay_version.h \
	src/report/report.c \
	src/report/report.h \
	src/report/rerun.c \
	src/report/rerun.h \
	src/report/sarif.c \
	src/report/store_check.c \
	src/report/store_check.h \
	src/report/summary.c \
	src/report/summary.h \
	src/report/survey_dangers.c \
	src/report/survey_dangers.h \
	src/report/survey_mutation.c \
	src/report/survey_text.c \
	src/report/test_file.c \
	src/report/test_file.h \
	src/report/text.c \
	src/report/text_entry.c \
	src/report/text_entry.h \
	src/report/text_listing.c \
	src/report/text_listing.h \
	src/report/text_remarks.c \
	src/report/text_remarks.h \
	src/report/unified.c \
	src/report/unified.h

# The HTML page is built into the program: html.c includes each of its sources as a list of bytes.
PAGE_BYTES = src/report/page.css.inc src/report/page.html.inc src/report/page.js.inc
dist_noinst_DATA = src/report/html/page.css src/report/html/page.html src/report/html/page.js
CLEANFILES = $(PAGE_BYTES)

LIST_BYTES = $(MKDIR_P) src/report && od -An -v -tx1 $? >$@.hex && \
	sed 's/[0-9a-f][0-9a-f]/0x&,/g' $@.hex >$@.tmp && rm $@.hex && mv $@.tmp $@

src/report/page.css.inc: src/report/html/page.css
	$(AM_V_GEN)$(LIST_BYTES)
src/report/page.html.inc: src/report/html/page.html
	$(AM_V_GEN)$(LIST_BYTES)
src/report/page.js.inc: src/report/html/page.js
	$(AM_V_GEN)$(LIST_BYTES)

src/report/html.$(OBJEXT): $(PAGE_BYTES)
