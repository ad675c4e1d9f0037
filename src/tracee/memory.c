#include "tracee/memory.h"

#include "base/file.h"
#include "tracee/proc.h"

#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAGE = 4096, /* no architecture has smaller ones, so a read within one is all or nothing */
    FIRST_GUESS = 256,
    LONGEST_ARGUMENT = 32 * 64 * 1024,
    LARGEST_VECTOR = 8 * 1024 * 1024,
};

int memory_read(pid_t tid, uint64_t address, void *bytes, size_t size)
{
    const struct iovec local = {bytes, size};
    const struct iovec remote = {(void *)(uintptr_t)address, size};
    const ssize_t done = process_vm_readv(tid, &local, 1, &remote, 1, 0);
    if (done == (ssize_t)size)
        return 0;
    if (done < 0 && errno == ESRCH)
        return -ESRCH;
    /* For sandboxes that allow ptrace and refuse process_vm_readv. */
    /* A fault gets the second look too: the kernel can read write-only pages, and so can this. */
    AUTO_CLOSE int fd = proc_open(tid, "mem", O_RDONLY);
    if (fd < 0)
        return fd;
    return pread(fd, bytes, size, (off_t)address) == (ssize_t)size ? 0 : -EFAULT;
}

int memory_read_words(pid_t tid, Abi abi, uint64_t address, uint64_t *words, size_t count)
{
    const int result = memory_read(tid, address, words, count * abi_word_size(abi));
    for (size_t i = count; result == 0 && abi == ABI_I386 && i-- > 0;) {
        uint32_t narrow = 0;
        memcpy(&narrow, (const char *)words + i * sizeof narrow, sizeof narrow);
        words[i] = narrow;
    }
    return result;
}

/* The bytes that were read last. The strings of a vector usually lie side by side. */
typedef struct {
    pid_t tid;
    size_t read_ahead;
    uint64_t start;
    size_t size;
    char bytes[PAGE];
} Window;

static int window_move(Window *window, uint64_t address)
{
    if (address - window->start < window->size)
        return 0;
    const size_t size = MIN(window->read_ahead, PAGE - address % PAGE);
    const int result = memory_read(window->tid, address, window->bytes, size);
    window->start = address;
    window->size = result < 0 ? 0 : size;
    window->read_ahead = PAGE;
    return result;
}

static void window_open(Window *window, pid_t tid, size_t read_ahead)
{
    window->tid = tid;
    window->read_ahead = read_ahead;
    window->start = 0;
    window->size = 0;
}

static int window_string(Window *window, uint64_t address, size_t limit, char **ret_text)
{
    AUTO_BUFFER Buffer text = {0};
    while (text.length < limit) {
        const int result = window_move(window, address + text.length);
        if (result < 0)
            return result;
        const size_t offset = address + text.length - window->start;
        const size_t available = window->size - offset;
        const size_t length = strnlen(window->bytes + offset, available);
        buffer_append(&text, window->bytes + offset, length);
        if (length < available && text.length < limit) {
            *ret_text = buffer_take(&text);
            return 0;
        }
    }
    return -ENAMETOOLONG;
}

int memory_read_string(pid_t tid, uint64_t address, size_t limit, char **ret_text)
{
    Window window;
    window_open(&window, tid, FIRST_GUESS);
    return window_string(&window, address, limit, ret_text);
}

int memory_read_strings(pid_t tid, Abi abi, uint64_t address, StringList *strings)
{
    const size_t word = abi_word_size(abi);
    Window window;
    window_open(&window, tid, PAGE);
    for (size_t total = 0; address != 0;) {
        uint64_t pointers[64];
        const size_t count = MAX(1, MIN(COUNT_OF(pointers), (PAGE - address % PAGE) / word));
        int result = memory_read_words(tid, abi, address, pointers, count);
        for (size_t i = 0; result == 0 && i < count; i++) {
            if (pointers[i] == 0)
                return 0;
            char *text = NULL;
            result = window_string(&window, pointers[i], LONGEST_ARGUMENT, &text);
            if (result < 0)
                break;
            list_add_owned(strings, text);
            total += strlen(text) + word;
            result = total > LARGEST_VECTOR ? -E2BIG : 0;
        }
        if (result < 0)
            return result == -ENAMETOOLONG ? -E2BIG : result;
        address += count * word;
    }
    return 0;
}

int memory_write(pid_t tid, uint64_t address, const void *bytes, size_t size)
{
    const struct iovec local = {(void *)bytes, size};
    const struct iovec remote = {(void *)(uintptr_t)address, size};
    if (process_vm_writev(tid, &local, 1, &remote, 1, 0) == (ssize_t)size)
        return 0;
    AUTO_CLOSE int fd = proc_open(tid, "mem", O_WRONLY);
    if (fd < 0)
        return fd;
    return pwrite(fd, bytes, size, (off_t)address) == (ssize_t)size ? 0 : -EFAULT;
}
