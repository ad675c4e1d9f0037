/*
 * threads SCENARIO ARGUMENT...
 *
 * What needs real threads.
 *
 *   race ALLOWED PROTECTED   opens a path for writing while a thread keeps changing it
 *   exec PROGRAM ARGUMENT... runs a program from a thread that is not the leader
 *   connect PORT             forks while a thread connects by UDP; a child that can send says so
 *   vanish FILE              exits while its threads are forking and writing
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2,
    RACE_ROUNDS = 3000,
    BUSY_THREADS = 4,
    CONNECT_ROUNDS = 60,
    CHILDREN = 4,
    FIRST_DESCRIPTOR = 3,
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

static int connect_datagram(void)
{
    const struct sockaddr_in peer = {.sin_family = AF_INET,
                                     .sin_port = htons((uint16_t)strtol(arguments[0], NULL, 10)),
                                     .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int fd = socket(AF_INET, SOCK_DGRAM, 0);
    return connect(fd, (const struct sockaddr *)&peer, sizeof peer) < 0 ? -1 : fd;
}

static void *connect_in_thread(void *unused)
{
    connect_datagram();
    return unused;
}

static _Noreturn void fork_during_connect(void)
{
    start(connect_in_thread);
    for (int i = 0; i < CHILDREN; i++) {
        if (fork() == 0) {
            close(FIRST_DESCRIPTOR);
            if (write(connect_datagram(), "x", 1) > 0)
                dprintf(STDOUT_FILENO, "sent\n");
            _exit(EXIT_SUCCESS);
        }
    }
    while (wait(NULL) > 0)
        continue;
    _exit(EXIT_SUCCESS);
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
    } else if (argc == 3 && strcmp(argv[1], "connect") == 0) {
        for (int round = 0; round < CONNECT_ROUNDS; round++)
            if (fork() == 0)
                fork_during_connect();
            else
                wait(NULL);
    } else if (argc == 3 && strcmp(argv[1], "vanish") == 0) {
        for (int i = 0; i < BUSY_THREADS; i++)
            start(keep_busy);
        usleep(5000);
    } else {
        errx(EXIT_USAGE, "usage: threads race|exec|connect|vanish ARGUMENT...");
    }
    return EXIT_SUCCESS;
}
