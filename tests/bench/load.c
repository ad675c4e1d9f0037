/* load KIND COUNT: workloads that are nothing but system calls. Files are made in $TMPDIR. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t all_started;

static int create_and_delete(long number)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/load-%ld", getenv("TMPDIR"), number);
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd < 0 || close(fd) < 0 || unlink(path) < 0;
}

static int files(long count)
{
    int failed = 0;
    for (long i = 0; i < count && !failed; i++)
        failed = create_and_delete(i);
    return failed;
}

static int probes(long count)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/.load", getenv("HOME"));
    int found = 0;
    for (long i = 0; i < count; i++)
        found |= access(path, F_OK) == 0;
    return found;
}

static int processes(long count)
{
    int status = 0;
    for (long i = 0; i < count && status == 0; i++) {
        const pid_t child = fork();
        if (child == 0) {
            execl("/bin/true", "true", NULL);
            _exit(1);
        }
        if (child < 0 || waitpid(child, &status, 0) < 0)
            return 1;
    }
    return status != 0;
}

static void *thread_main(void *number)
{
    pthread_barrier_wait(&all_started);
    return create_and_delete((long)number) ? &all_started : NULL;
}

static int threads(long count)
{
    pthread_t *const ids = calloc((size_t)count, sizeof *ids);
    int failed = 0;
    if (!ids || pthread_barrier_init(&all_started, NULL, (unsigned)count) != 0)
        _exit(1);
    for (long i = 0; i < count; i++)
        if (pthread_create(&ids[i], NULL, thread_main, (void *)i) != 0)
            _exit(1);
    for (long i = 0; i < count; i++) {
        void *result = NULL;
        failed |= pthread_join(ids[i], &result) != 0 || result;
    }
    free(ids);
    return failed;
}

int main(int argc, char **argv)
{
    if (argc != 3 || !getenv("TMPDIR") || !getenv("HOME"))
        return 2;
    const long count = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "files") == 0)
        return files(count);
    if (strcmp(argv[1], "probes") == 0)
        return probes(count);
    return strcmp(argv[1], "threads") == 0 ? threads(count) : processes(count);
}
