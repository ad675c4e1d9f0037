/* The copy of another owner's file is ours, which must not give the run an owner's rights. */
#pragma once

#include "base/map.h"
#include "syscall/call.h"

bool is_our_file(const char *path, const struct stat *info);

/* The mode that gives us, as the owner of a copy, the rights that we have over the real file. */
mode_t mode_for_copy(const char *path, const struct stat *info);

/* Whether the real directory's sticky bit guards this file, as that of its copy cannot. */
bool is_kept_by_real_directory(const Place *place);

/* EPERM or the like if only the owner that the places name may make this call, and else 0. */
int owners_refusal(const Call *call);

/* For a shadow that knows its copies by path: `owners` holds the real file's owner for each. */
void owners_note(Map *owners, const char *path, uid_t owner);
void owners_note_tree(Map *owners, const View *view, const Place *top);
void owners_correct(const Map *owners, Place *place);

/* After a call that has succeeded, and may have moved or removed some of them. */
void owners_follow(Map *owners, const Call *call);
