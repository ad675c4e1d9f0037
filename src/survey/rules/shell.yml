branch:
  any: [kind: if_statement, kind: elif_clause, kind: list]
  # What is added to the condition would reset it.
  not: {regex: PIPESTATUS}
  has:
    matches: condition
    pattern: $CONDITION
    not:
      any:
        - regex: '^(true|false|:)$|BASH_SOURCE.*\$\{?0|\$\{?0.*BASH_SOURCE'
        # Its text lies outside the command.
        - has: {kind: heredoc_redirect, stopBy: end}
        - has: {kind: ERROR, stopBy: end}
condition:
  not: {any: [kind: comment, regex: '^[;&]?\s*$']}
  any:
    - precedes: {regex: ^then$, stopBy: {not: {any: [kind: comment, regex: '^;?\s*$']}}}
    - {nthChild: 1, inside: {kind: list}}
when-true:
  any:
    - follows: {regex: ^then$, stopBy: end}
      not: {any: [kind: elif_clause, kind: else_clause]}
    - follows: {regex: ^&&$, stopBy: end}
when-false:
  any:
    - {kind: else_clause, not: {follows: {kind: elif_clause, stopBy: end}}}
    - follows: {regex: '^\|\|$', stopBy: end}
# The else of the last elif is its sibling, not its child.
assertion: {kind: elif_clause, precedes: {kind: else_clause, matches: exits}}
block:
  any: [kind: compound_statement, kind: else_clause, kind: redirected_statement]
exit:
  kind: command
  has: {field: name, regex: '^(exit|return|continue|break|usage|(\w*_)?(die|fatal|fail|abort|bail|panic)|(err|error)_exit)$'}
callee: {kind: command_name}
