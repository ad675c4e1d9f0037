#include "runner/program.h"

#include "base/memory.h"
#include "tracee/proc.h"

Program *program_of(Map *programs, pid_t tid)
{
    struct stat info;
    if (stat(proc_path(tid, "exe").text, &info) < 0)
        return NULL;
    /* A rebuilt program may get its predecessor's inode, but not its time of change. */
    const uint64_t identity[] = {info.st_dev, info.st_ino, (uint64_t)info.st_ctim.tv_sec,
                                 (uint64_t)info.st_ctim.tv_nsec};
    const Key key = {identity, sizeof identity};
    Program *program = map_get(programs, key);
    if (program) {
        program->tid = tid;
        return program;
    }
    char *const path = proc_link(tid, "exe");
    if (!path)
        return NULL;
    program = NEW(Program);
    *program = (Program){.path = path, .tid = tid};
    map_put(programs, key, program);
    return program;
}

static void free_program(void *value)
{
    Program *const program = value;
    free(program->path);
    map_free(&program->answers, NULL);
    free(program);
}

void programs_free(Map *programs)
{
    map_free(programs, free_program);
}

/* With no `text`, asks only whether the section is there. */
bool program_holds(Program *program, const char *section, const char *text, bool is_whole)
{
    AUTO_FREE char *question = format_text("%s %d %s", section, is_whole, text ? text : "");
    ElfFile file;
    if (map_contains(&program->answers, text_key(question)))
        return map_get(&program->answers, text_key(question)) != NULL;
    bool answer = false;
    if (elf_open(proc_path(program->tid, "exe").text, &file)) {
        answer = text ? elf_section_holds(&file, section, text, strlen(text) + is_whole)
                      : elf_has_section(&file, section);
        elf_close(&file);
    }
    map_put(&program->answers, text_key(question), answer ? program : NULL);
    return answer;
}

bool program_has_section(Program *program, const char *section)
{
    return program_holds(program, section, NULL, false);
}

bool program_mentions(Program *program, const char *text)
{
    return program_holds(program, ".dynstr", text, false) ||
           program_holds(program, ".strtab", text, false);
}
