libunscathed_a_SOURCES += \
	src/inventory/clues.c \
	src/inventory/clues.h \
	src/inventory/emit.c \
	src/inventory/emit.h \
	src/inventory/encode.c \
	src/inventory/encode.h \
	src/inventory/field.c \
	src/inventory/field.h \
	src/inventory/format.h \
	src/inventory/identity.c \
	src/inventory/identity.h \
	src/inventory/journal.c \
	src/inventory/journal.h \
	src/inventory/reader.c \
	src/inventory/reader.h \
	src/inventory/redact.c \
	src/inventory/redact.h \
	src/inventory/scanner.c \
	src/inventory/scanner.h \
	src/inventory/secret_name.c \
	src/inventory/secret_name.h \
	src/inventory/spool.c \
	src/inventory/spool.h \
	src/inventory/store.c \
	src/inventory/store.h \
	src/inventory/tally.c \
	src/inventory/tally.h
