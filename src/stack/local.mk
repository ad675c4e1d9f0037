libunscathed_a_SOURCES += \
	src/stack/background_walk.c \
	src/stack/background_walk.h \
	src/stack/code_map.c \
	src/stack/code_map.h \
	src/stack/debug_info.h \
	src/stack/demangle.c \
	src/stack/demangle.h \
	src/stack/elf.c \
	src/stack/elf.h \
	src/stack/go_table.c \
	src/stack/go_table.h \
	src/stack/interpreter.c \
	src/stack/interpreter.h \
	src/stack/jvm.c \
	src/stack/jvm_class.c \
	src/stack/jvm_class.h \
	src/stack/jvm_compiled.c \
	src/stack/jvm_compiled.h \
	src/stack/jvm_frames.c \
	src/stack/jvm_frames.h \
	src/stack/jvm_layout.c \
	src/stack/jvm_layout.h \
	src/stack/jvm_object.c \
	src/stack/jvm_object.h \
	src/stack/loaded_file.c \
	src/stack/loaded_file.h \
	src/stack/module.c \
	src/stack/module.h \
	src/stack/php.c \
	src/stack/php.h \
	src/stack/python.c \
	src/stack/ruby.c \
	src/stack/stack.c \
	src/stack/stack.h \
	src/stack/walk.h \
	src/stack/walk_libunwind.c

if HAVE_LIBDW
libunscathed_a_SOURCES += src/stack/debug_info.c src/stack/walk_libdw.c
endif

if HOST_IS_AARCH64
libunscathed_a_SOURCES += src/stack/walk_aarch64.c
else
libunscathed_a_SOURCES += src/stack/walk_x86_64.c
endif
