libunscathed_a_SOURCES += \
	src/trace/ending.c \
	src/trace/ending.h \
	src/trace/errand.c \
	src/trace/errand.h \
	src/trace/headroom.c \
	src/trace/headroom.h \
	src/trace/interruption.c \
	src/trace/interruption.h \
	src/trace/launch.c \
	src/trace/launch.h \
	src/trace/leak_check.c \
	src/trace/leak_check.h \
	src/trace/relay.c \
	src/trace/relay.h \
	src/trace/steering.c \
	src/trace/steering.h \
	src/trace/stop_call.c \
	src/trace/stop_signal.c \
	src/trace/stops.h \
	src/trace/trace.c \
	src/trace/trace.h \
	src/trace/tracer.c \
	src/trace/tracer.h \
	src/trace/transfer.c \
	src/trace/transfer.h \
	src/trace/watch.c \
	src/trace/watch.h
