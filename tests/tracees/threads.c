/*
 * threads SCENARIO ARGUMENT...
 *
 * What needs real threads.
 *
 *   race ALLOWED PROTECTED   opens a path for writing while a thread keeps changing it
 *   exec PROGRAM ARGUMENT... runs a program from a thread that is not the leader
 *   vanish FILE              exits while its threads are forking and writing
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2,
    RACE_ROUNDS = 3000,
    BUSY_THREADS = 4,
};

static char **arguments;
static volatile char path[PATH_MAX];

static void start(void *(*work)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0)
        errx(EXIT_USAGE, "cannot start a thread");
}

static void *flip_path(void *unused)
{
    for (unsigned turn = 0;; turn++) {
        const char *const next = arguments[turn % 2];
        for (size_t i = 0, size = strlen(next) + 1; i < size; i++)
            path[i] = next[i];
    }
    return unused;
}

static void *run_program(void *unused)
{
    (void)unused;
    execvp(arguments[0], arguments);
    err(EXIT_USAGE, "%s", arguments[0]);
}

static void *keep_busy(void *unused)
{
    for (;;) {
        if (fork() == 0)
            _exit(EXIT_SUCCESS);
        close(open(arguments[0], O_WRONLY | O_CREAT, 0600));
    }
    return unused;
}

int main(int argc, char **argv)
{
    arguments = argv + 2;
    if (argc == 4 && strcmp(argv[1], "race") == 0) {
        start(flip_path);
        for (int round = 0; round < RACE_ROUNDS; round++)
            close(open((const char *)path, O_WRONLY | O_TRUNC));
    } else if (argc > 2 && strcmp(argv[1], "exec") == 0) {
        start(run_program);
        pause();
    } else if (argc == 3 && strcmp(argv[1], "vanish") == 0) {
        for (int i = 0; i < BUSY_THREADS; i++)
            start(keep_busy);
        usleep(5000);
    } else {
        errx(EXIT_USAGE, "usage: threads race|exec|vanish ARGUMENT...");
    }
    return EXIT_SUCCESS;
}
