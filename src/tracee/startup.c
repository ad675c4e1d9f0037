/* The stack holds argc, argv, envp and the auxiliary vector. A longer copy goes below them. */
#include "tracee/startup.h"

#include "base/buffer.h"
#include "base/file.h"
#include "tracee/memory.h"
#include "tracee/memory_reader.h"
#include "tracee/proc.h"
#include "tracee/registers.h"
#include "tracee/tracee.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>

typedef struct {
    pid_t tid;
    MemoryReader reader;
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
    const uint64_t word = copy->failure == 0 ? reader_u64(&copy->reader, copy->next) : 0;
    if (copy->failure == 0 && copy->reader.has_failed)
        copy->failure = memory_read(copy->tid, copy->next, &(uint64_t){0}, sizeof word) ?: -EFAULT;
    copy->next += sizeof word;
    return word;
}

static uint64_t put_word(StackCopy *copy, uint64_t word)
{
    buffer_append(&copy->words, &word, sizeof word);
    return word;
}

/* Writes the string below *top, which it lowers, and puts its address into the copy. */
static void put_string(StackCopy *copy, const char *string, uint64_t *top)
{
    const size_t size = strlen(string) + 1;
    *top -= size;
    if (copy->failure == 0)
        copy->failure = memory_write(copy->tid, put_word(copy, *top), string, size);
}

/* The index of the variable that takes the place of the one at `address`, or else their count. */
static size_t find_replacement(MemoryReader *reader, uint64_t address, const StringList *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        const char *const variable = variables->items[i];
        const size_t length = strcspn(variable, "=");
        size_t same = 0;
        while (same < length && (char)reader_u8(reader, address + same) == variable[same])
            same++;
        if (same == length && reader_u8(reader, address + same) == '=')
            return i;
    }
    return variables->count;
}

/* A variable keeps its place in the list, since programs show them in that order. */
static void copy_variables(StackCopy *copy, const StringList *variables, uint64_t *top)
{

    AUTO_FREE bool *is_put = allocate_zeroed(variables->count + 1, sizeof(bool));
    for (uint64_t old; (old = take_word(copy));) {
        const size_t index = find_replacement(&copy->reader, old, variables);
        if (index == variables->count)
            put_word(copy, old);
        else if (strchr(variables->items[index], '='))
            put_string(copy, variables->items[index], top);
        is_put[index] = true;
    }
    for (size_t i = 0; i < variables->count; i++)
        if (!is_put[i] && strchr(variables->items[i], '='))
            put_string(copy, variables->items[i], top);
    put_word(copy, 0);
}

static void copy_stack(StackCopy *copy, const Additions *additions, uint64_t *top)
{
    const uint64_t count = take_word(copy);
    put_word(copy, count + additions->arguments.count);
    for (uint64_t i = 0; i <= count && copy->failure == 0; i++) {
        for (size_t j = 0; i == MIN(additions->position, count) && j < additions->arguments.count;
             j++)
            put_string(copy, additions->arguments.items[j], top);
        put_word(copy, take_word(copy));
    }

    copy_variables(copy, &additions->variables, top);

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
    StackCopy copy = {.tid = tid, .reader.tid = tid, .next = top};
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
