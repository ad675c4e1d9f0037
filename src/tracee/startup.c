/* The stack holds argc, argv, envp and the auxiliary vector. A longer copy goes below them. */
#include "tracee/startup.h"

#include "base/buffer.h"
#include "base/file.h"
#include "tracee/memory.h"
#include "tracee/proc.h"
#include "tracee/registers.h"
#include "tracee/tracee.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>

typedef struct {
    pid_t tid;
    uint64_t next; /* the address of the old stack's next word */
    Buffer words;
    int failure;
} StackCopy;

int startup_read_arguments(pid_t pid, StringList *argv)
{
    AUTO_BUFFER Buffer text = {0};
    const int result = proc_read(pid, "cmdline", &text);
    for (size_t at = 0; result == 0 && at < text.length; at += strlen(text.data + at) + 1)
        list_add(argv, text.data + at);
    return result;
}

/* Gives 0 after a failure, which ends every list. */
static uint64_t take_word(StackCopy *copy)
{
    uint64_t word = 0;
    if (copy->failure == 0)
        copy->failure = memory_read(copy->tid, copy->next, &word, sizeof word);
    copy->next += sizeof word;
    return word;
}

static uint64_t put_word(StackCopy *copy, uint64_t word)
{
    buffer_append(&copy->words, &word, sizeof word);
    return word;
}

/* Writes the strings below *top, which it lowers, and puts their addresses into the copy. */
static void put_strings(StackCopy *copy, const StringList *strings, uint64_t *top)
{
    for (size_t i = 0; copy->failure == 0 && i < strings->count; i++) {
        const size_t size = strlen(strings->items[i]) + 1;
        *top -= size;
        copy->failure = memory_write(copy->tid, put_word(copy, *top), strings->items[i], size);
    }
}

static bool is_replaced(pid_t tid, uint64_t address, const StringList *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        const size_t length = strcspn(variables->items[i], "=") + 1;
        AUTO_FREE char *start = allocate_zeroed(length, 1);
        if (memory_read(tid, address, start, length) == 0 &&
            memcmp(start, variables->items[i], length) == 0)
            return true;
    }
    return false;
}

static void copy_stack(StackCopy *copy, const Additions *additions, uint64_t *top)
{
    const uint64_t count = take_word(copy);
    put_word(copy, count + additions->arguments.count);
    for (uint64_t i = 0; i <= count && copy->failure == 0; i++) {
        if (i == MIN(additions->position, count))
            put_strings(copy, &additions->arguments, top);
        put_word(copy, take_word(copy));
    }

    for (uint64_t variable; (variable = take_word(copy));)
        if (!is_replaced(copy->tid, variable, &additions->variables))
            put_word(copy, variable);
    put_strings(copy, &additions->variables, top);
    put_word(copy, 0);

    for (uint64_t type = AT_IGNORE; type != AT_NULL;) {
        type = put_word(copy, take_word(copy));
        put_word(copy, take_word(copy));
    }
}

int startup_add(pid_t tid, const Additions *additions)
{
    enum {
        ALIGNMENT = 16
    };
    struct __ptrace_syscall_info info = {0};
    Registers registers;
    int result = registers_read(tid, &registers);
    if (result == 0)
        result = or_errno(ptrace(PTRACE_GET_SYSCALL_INFO, tid, (void *)sizeof info, &info));
    if (result < 0 || abi_from_audit_arch(info.arch) != ABI_NATIVE)
        return result < 0 ? result : -ENOEXEC;

    uint64_t top = info.stack_pointer;
    StackCopy copy = {.tid = tid, .next = top};
    copy_stack(&copy, additions, &top);
    top = (top - copy.words.length) & ~(uint64_t)(ALIGNMENT - 1);
    result = copy.failure < 0 ? copy.failure
                              : memory_write(tid, top, copy.words.data, copy.words.length);
    buffer_free(&copy.words);
    registers_set_stack(&registers, top);
    return result < 0 ? result : registers_write(tid, &registers);
}

void additions_free(Additions *additions)
{
    list_free(&additions->arguments);
    list_free(&additions->variables);
}
