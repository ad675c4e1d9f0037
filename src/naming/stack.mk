libunscathed_a_SOURCES += \
	src/naming/code_map.c src/naming/code_map.h \
	src/naming/debug_info.h \
	src/naming/demangle.c src/naming/demangle.h \
	src/naming/go_table.c src/naming/go_table.h \
	src/naming/module.c src/naming/module.h \
	src/naming/stack.c src/naming/stack.h \
	src/naming/symbols.c src/naming/symbols.h \
	src/naming/walk.c src/naming/walk.h \
	src/naming/walk_go.c \
	src/naming/walk_libunwind.c

if HAVE_LIBDW
libunscathed_a_SOURCES += src/naming/debug_info.c src/naming/walk_libdw.c
endif

if HOST_IS_AARCH64
libunscathed_a_SOURCES += src/naming/walk_aarch64.c
else
libunscathed_a_SOURCES += src/naming/walk_x86_64.c
endif
