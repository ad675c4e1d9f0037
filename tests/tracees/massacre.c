/*
 * Usage: massacre SEED ROUNDS VICTIM
 * Starts children that fork, exec, start threads, write in TMPDIR and send to our socket, and kills
 * them at random moments. If VICTIM is not empty, they also keep trying to overwrite that file.
 */
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_LIFE = 6000, /* microseconds */
    THREADS = 3,
};

static const char *victim;
static struct sockaddr_in own_port;

static int bind_own_port(void)
{
    socklen_t size = sizeof own_port;
    own_port = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return bind(fd, &own_port, size) < 0 ? -1 : getsockname(fd, &own_port, &size);
}

static void send_once(void)
{
    const int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (connect(fd, &own_port, sizeof own_port) == 0)
        send(fd, "x", 1, MSG_DONTWAIT);
    close(fd);
}

static void overwrite(const char *path)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd >= 0 && write(fd, "x", 1) < 0)
        perror(path);
    close(fd);
}

static void write_once(void)
{
    if (*victim)
        overwrite(victim);
    mkdir("directory", 0700);
    overwrite("directory/../draft");
    rename("draft", "directory/final");
    unlink("directory/final");
    send_once();
    kill(getpid(), SIGURG);
}

static void *keep_writing(void *unused)
{
    for (;;)
        write_once();
    return unused;
}

static void become_true(void)
{
    execl("/bin/true", "true", NULL);
    _exit(1);
}

static void keep_forking(void)
{
    for (;;) {
        if (fork() == 0)
            become_true();
        write_once();
        wait(NULL);
    }
}

static void keep_spawning(void)
{
    for (;;) {
        if (vfork() == 0) { /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
            execl("/bin/true", "true", NULL);
            _exit(1);
        }
        wait(NULL);
    }
}

static void *exec_from_thread(void *unused)
{
    write_once();
    become_true();
    return unused;
}

static void live(long kind)
{
    pthread_t thread;
    if (kind == 0)
        keep_forking();
    if (kind == 1)
        keep_spawning();
    for (int i = 0; kind >= 3 && i < THREADS; i++)
        pthread_create(&thread, NULL, keep_writing, NULL);
    if (kind == 4)
        pthread_create(&thread, NULL, exec_from_thread, NULL);
    keep_writing(NULL);
}

int main(int argc, char **argv)
{
    const char *const temp = getenv("TMPDIR");
    if (argc != 4 || !temp || chdir(temp) < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ||
        bind_own_port() < 0)
        return 2;
    srandom((unsigned)strtoul(argv[1], NULL, 10));
    victim = argv[3];
    for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
        const pid_t child = fork();
        if (child < 0)
            return 2;
        if (child == 0)
            live(round % 5);
        setpgid(child, child);
        usleep((useconds_t)(random() % LONGEST_LIFE));
        if (kill(round % 2 ? -child : child, SIGKILL) < 0)
            kill(child, SIGKILL);
        while (wait(NULL) > 0)
            continue;
    }
    if (*victim)
        overwrite(victim);
    return 0;
}
