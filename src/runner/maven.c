/* Maven. Its tests are JUnit's. */
#include "runner/runner.h"

static const Preset preset = {
    .name = "maven",
    .programs = "mvn",
    .markers = {{"pom.xml", NULL}},
    .in_project = "target/",
};

const Runner maven_runner = {.preset = &preset};
