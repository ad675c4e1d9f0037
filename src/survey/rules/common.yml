# What a guard is, in any language. A language's file is added to `utils`, and defines:
#   branch      a node that tests a condition which can be forced, and captures it as $CONDITION,
#               or as the tokens from there to $CONDITION_END
#   condition   the child of a branch that is, or holds, the condition
#   when-true   a child of a branch that runs if the condition is true
#   when-false  the same for false
#   assertion   a branch that fails if the condition is false
#   block       a node whose children are all run
#   exit        a statement that leaves
#   callee      the name in a call
rule:
  all:
    - matches: branch
    - any:
        # Only the presence of $TRIPS_IF_TRUE counts.
        - all: [matches: trips-if-true, has: {pattern: $TRIPS_IF_TRUE}]
        - matches: trips-if-false
utils:
  # The first reason that applies decides: a refusal, an effect, any exit, the condition's words.
  trips-if-true:
    any:
      - matches: true-refuses
      - not: {any: [matches: false-refuses, matches: only-true-acts]}
        any:
          - matches: true-exits
          - not: {matches: false-exits}
            any:
              - all: [matches: false-acts, not: {matches: true-acts}]
              - all: [has: {matches: when-false}, matches: says-stop]
  trips-if-false:
    any:
      - matches: false-refuses
      - matches: only-true-acts
      - matches: false-exits
      - all: [has: {matches: when-true}, matches: says-go]

  true-refuses: {has: {all: [matches: when-true, matches: refuses]}}
  false-refuses: {any: [matches: assertion, has: {all: [matches: when-false, matches: refuses]}]}
  true-exits: {has: {all: [matches: when-true, matches: exits]}}
  false-exits: {has: {all: [matches: when-false, matches: exits]}}
  true-acts: {has: {all: [matches: when-true, matches: acts]}}
  false-acts: {has: {all: [matches: when-false, matches: acts]}}
  only-true-acts:
    all: [matches: true-acts, not: {matches: false-acts}, not: {matches: says-stop}]

  exits:
    any: [matches: exit, {matches: block, has: {matches: exits}}]
  # An exit that reports a failure. An effect before it only tidies up.
  refuses:
    any:
      - {matches: block, has: {matches: refuses}}
      - matches: exit
        regex: >-
          (?xi) ^(raise|throw|goto|fail)\b
          | ^[\w.:\\]*(panic|bail|die|abort|fatal|err|unreachable|usage)
          | ^[\w.:]*exit\W*[1-9a-z]
          | ^return\s*(-|false\b|[1-9]\d*$|([^(]*\W)?err|.*\b(errorf|errors\.new)\()

  acts:
    any: [matches: effect, has: {matches: effect, stopBy: end}]
  effect:
    matches: callee
    regex: >-
      (?x) (^|[^A-Za-z0-9]) (
        (?i: rm|mv|cp|dd|ln|tee|run|system|shred|sudo|ssh|scp|rsync|curl|wget|git|docker|kubectl
           | systemctl|u?mount|reboot|shutdown|post|put|apply|send|popen|check_call|check_output
           | rm_(r|rf|f)|cp_r|create_dir(_all)?|file_put_contents|shell_exec|passthru|proc_open )
        | (?i: rmtree|rmdir|rmsync|rimraf|remove|delete|unlink|destroy|purge|wipe|erase|prune|drop_
             | truncate|overwrite|rename|move|copy_?(file|tree|2)|mkdir|makedirs|symlink|chmod|chown
             | write_?(file|text|bytes)|append_?file|save|p?kill|terminate|spawn|exec|(un)?install
             | deploy|publish|upload|commit|send_?e?mail|clean_?up|migrate ) \w*
      ) !?$ | ^(fs::(write|copy)|std::fs::(write|copy)|shutil\.copy|subprocess\.call|os\.replace)$

  says-stop:
    has:
      matches: condition
      any:
        - all: [matches: names-dry-run, not: {matches: negates}]
        - all: [matches: names-consent, not: {matches: names-dry-run}, matches: negates]
  says-go:
    has:
      matches: condition
      any:
        - all: [matches: names-dry-run, matches: negates]
        - all: [matches: names-consent, not: {matches: names-dry-run}, not: {matches: negates}]
  names-dry-run:
    regex: (?i)dry[_-]?run|\bdry\b|simulate|pretend|no_?op\b|what_?if|read_?only|check_?(mode|only)|safe_?mode
  names-consent:
    regex: >-
      (?x) (^|[^A-Za-z]) (?i: force|confirm|yes|allow|permit|approve|overwrite|consent|really )
      | [a-z] (Force|Confirm|Yes|Allow|Permit|Approve|Overwrite)
  negates:
    regex: >-
      (?xi) (^|[\s(]) (not\s|![^=]|-z\s)
      | (!==?|-ne|is\snot) \s* ["']? (1|true|y|yes)\b
      | ([^!=<>]=+|-eq|\sis) \s* ["']? (0|false|no|none|null|nil)\b
