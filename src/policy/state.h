/* What a policy holds. Only this folder sees it. */
#pragma once

#include "policy/git_index.h"
#include "policy/path_rules.h"
#include "policy/presets.h"
#include "policy/target.h"
#include "policy/temp.h"
#include "policy/user_places.h"

typedef struct {
    dev_t device;
    ino_t inode;
} FileIdentity;

struct Policy {
    const View *view;
    char *root;
    char *home;
    char *store;
    char *working_directory;
    StringList environment;
    const Preset *(*preset_at)(size_t index);
    StringList descriptions; /* of the rules */
    TestSections sections;
    PathRules paths;
    PathRules readable; /* the allow-read rules, as allows */
    UserPlaces *places; /* empty until `policy_user_places` is called */
    TargetRules allowed_targets;
    TargetRules denied_targets;
    TargetRules denied_programs;
    TargetRules live_targets;
    TargetRules system_sockets;
    StringList sentinels;
    Presets *presets;
    TempSpace temp;
    GitIndexes git;
    MadeNames directories; /* those allowed only as parents, or only if the run makes them */
    FileIdentity *inherited_files;
    size_t inherited_count;
};
