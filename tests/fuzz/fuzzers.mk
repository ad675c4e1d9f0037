# For tests/fuzz/run. It stands apart from the main build, since it needs clang and only the parsers.

PARSERS = $(wildcard src/base/*.c src/survey/read_*.c) \
	$(addprefix src/cli/,choices.c config_file.c options.c) \
	$(wildcard src/model/*.c) \
	$(addprefix src/store/,event.c log.c log_run.c packs.c timeline.c) \
	$(addprefix src/store/,inventory.c json_emit.c json_read.c json_scanner.c) \
	$(addprefix src/stack/,elf.c go_table.c) \
	src/fs/mounts.c \
	$(addprefix src/policy/,address_range.c config_line.c config_text.c glob.c) \
	$(addprefix src/policy/,pattern.c section.c spelling.c target.c) \
	$(addprefix src/survey/,catalog.c mutation.c) \
	$(addprefix src/syscall/,dns.c endpoint.c) \
	src/tracee/proc.c
TARGETS = $(patsubst tests/fuzz/fuzz_%.c,$(OUT)/%,$(wildcard tests/fuzz/fuzz_*.c))
OBJECTS = $(PARSERS:%.c=$(OUT)/%.o)

CLANG = clang
FLAGS := -std=gnu11 -D_GNU_SOURCE -DSOURCE_DIRECTORY='"$(CURDIR)"' -Isrc -O0 -gline-tables-only \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	$(shell pkg-config --cflags jansson nettle zlib libelf libpcre2-8)
LIBS := $(shell pkg-config --libs jansson nettle zlib libelf libpcre2-8)

all: $(TARGETS)

$(TARGETS): $(OUT)/%: $(OUT)/tests/fuzz/fuzz_%.o $(OUT)/parsers.a
	$(CLANG) $(FLAGS) -o $@ $^ $(LIBS)

$(OUT)/parsers.a: $(OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(OUT)/%.o: %.c
	mkdir -p $(@D)
	$(CLANG) $(FLAGS) -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d) $(wildcard $(OUT)/tests/fuzz/*.d)
