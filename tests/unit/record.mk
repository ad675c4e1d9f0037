tests_unit_unit_SOURCES += \
	tests/unit/document.c \
	tests/unit/document.h \
	tests/unit/test_accept.c \
	tests/unit/test_history.c \
	tests/unit/test_journal.c \
	tests/unit/test_reader.c \
	tests/unit/test_redact.c \
	tests/unit/test_report.c \
	tests/unit/test_unified.c \
	tests/unit/test_store.c
