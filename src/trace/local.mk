libunscathed_a_SOURCES += \
	src/trace/argument_rewrite.c \
	src/trace/argument_rewrite.h \
	src/trace/descriptor_reserve.c \
	src/trace/descriptor_reserve.h \
	src/trace/injected_call.c \
	src/trace/injected_call.h \
	src/trace/interruption.c \
	src/trace/interruption.h \
	src/trace/late_result.c \
	src/trace/late_result.h \
	src/trace/launch.c \
	src/trace/launch.h \
	src/trace/leak_check.c \
	src/trace/leak_check.h \
	src/trace/observer.h \
	src/trace/signal_relay.c \
	src/trace/signal_relay.h \
	src/trace/stops.c \
	src/trace/stops.h \
	src/trace/trace.c \
	src/trace/trace.h \
	src/trace/tracer.c \
	src/trace/tracer.h \
	src/trace/udp_writes.c \
	src/trace/udp_writes.h
