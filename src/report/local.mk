libunscathed_a_SOURCES += \
	src/report/accept.c \
	src/report/accept.h \
	src/report/action.c \
	src/report/action.h \
	src/report/finding.c \
	src/report/finding.h \
	src/report/fold.c \
	src/report/fold.h \
	src/report/formats.h \
	src/report/json.c \
	src/report/landmarks.c \
	src/report/landmarks.h \
	src/report/lineage.c \
	src/report/lineage.h \
	src/report/page.c \
	src/report/page.h \
	src/report/report.c \
	src/report/report.h \
	src/report/text.c \
	src/report/text_entry.c \
	src/report/text_entry.h \
	src/report/text_listing.c \
	src/report/text_listing.h \
	src/report/text_remarks.c \
	src/report/text_remarks.h
