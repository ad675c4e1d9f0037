/* Maven. Its tests are JUnit's. */
#include "runner/runner.h"

static const Preset preset = {
    .name = "maven",
    .programs = "mvn",
    .markers = {{"pom.xml", NULL}},
    .in_project = "target/",
    .reports = "target/surefire-reports/* target/failsafe-reports/* target/jacoco*.exec "
               "target/site/jacoco*",
    .libraries = {{.usual = "~/.m2", .patterns = "repository/ wrapper/"},
                  {{{"GRADLE_USER_HOME", ""}}, "~/.gradle", "caches/ wrapper/ jdks/ native/"}},
    .library_paths = "CLASSPATH JAVA_HOME",
};

const Runner maven_runner = {.preset = &preset};
