libunscathed_a_SOURCES += \
	src/tracee/memory.c \
	src/tracee/memory.h \
	src/tracee/memory_reader.c \
	src/tracee/memory_reader.h \
	src/tracee/proc.c \
	src/tracee/proc.h \
	src/tracee/registers.h \
	src/tracee/startup.c \
	src/tracee/startup.h \
	src/tracee/tracee.c \
	src/tracee/tracee.h

if HOST_IS_AARCH64
libunscathed_a_SOURCES += src/tracee/registers_aarch64.c
else
libunscathed_a_SOURCES += src/tracee/registers_x86_64.c
endif
