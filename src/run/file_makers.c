#include "run/file_makers.h"

#include "base/memory.h"
#include "base/pathname.h"
#include "base/text.h"

/* A tree, so that a directory moves in one step. */
struct MadeFile {
    Map entries;
    const char *test;
    bool is_runs;
    bool has_content;
};

static Key first_name(const char *rest)
{
    return (Key){rest + 1, strcspn(rest + 1, "/")};
}

static bool is_last(const char *rest)
{
    return !strchr(rest + 1, '/');
}

Making file_makers_find(const FileMakers *makers, const char *path)
{
    Making making = {0};
    const MadeFile *file = makers->top;
    for (const char *rest = path; file && *rest; rest = strchrnul(rest + 1, '/')) {
        file = map_get(&file->entries, first_name(rest));
        making.is_runs = making.is_runs || (file && file->is_runs);
    }
    making.test = file && file->has_content ? file->test : NULL;
    return making;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the directories that the run made */
static void free_file(void *value)
{
    MadeFile *const file = value;
    if (file)
        map_free(&file->entries, free_file);
    free(file);
}

/* Returns NULL if nothing was made there. */
static MadeFile *detach(const FileMakers *makers, const char *path)
{
    MadeFile *file = makers->top;
    const char *rest = path;
    for (; file && !is_last(rest); rest = strchr(rest + 1, '/'))
        file = map_get(&file->entries, first_name(rest));
    return file ? map_remove(&file->entries, first_name(rest)) : NULL;
}

static void attach(FileMakers *makers, const char *path, MadeFile *file, mode_t type,
                   const char *test)
{
    file->test = test ? map_intern(&makers->tests, test) : NULL;
    file->has_content = file->has_content || S_ISREG(type);
    MadeFile *directory = makers->top ? makers->top : (makers->top = NEW(MadeFile));
    const char *rest = path;
    for (; !is_last(rest); rest = strchr(rest + 1, '/')) {
        directory = map_get_or_add(&directory->entries, first_name(rest), sizeof(MadeFile));
        if (directory->test != file->test)
            directory->test = NULL;
    }
    /* A runner makes its own directories in whichever test comes first, with a lock in them. */
    directory->has_content |= S_ISREG(type) && path_base(path)[0] != '.';
    free_file(map_put(&directory->entries, first_name(rest), file));
}

static MadeFile *as_runs(MadeFile *file)
{
    if (!file)
        file = NEW(MadeFile);
    file->is_runs = true;
    return file;
}

void file_makers_add(FileMakers *makers, const char *path, mode_t type, const char *test)
{
    attach(makers, path, as_runs(NULL), type, test);
}

void file_makers_move(FileMakers *makers, const Effect *from, const Effect *to, const char *test)
{
    MadeFile *const moved = detach(makers, from->place.path);
    if (from->exchanges)
        attach(makers, from->place.path, as_runs(detach(makers, to->place.path)),
               to->place.info.st_mode, test);
    attach(makers, to->place.path, as_runs(moved), from->place.info.st_mode, test);
}

void file_makers_append(FileMakers *makers, const char *path, const char *test)
{
    const Making making = file_makers_find(makers, path);
    if (test && !making.is_runs && !making.test)
        attach(makers, path, NEW(MadeFile), S_IFREG, test);
}

void file_makers_remove(FileMakers *makers, const char *path)
{
    free_file(detach(makers, path));
}

void file_makers_free(FileMakers *makers)
{
    free_file(makers->top);
    map_free(&makers->tests, NULL);
}
