branch:
  any:
    - any: [kind: if_statement, kind: elif_clause, kind: assert_statement]
    - {kind: boolean_operator, inside: {kind: expression_statement}}
  has:
    matches: condition
    pattern: $CONDITION
    not: {regex: '\b(__name__\s*[=!]=\s*.__main__|TYPE_CHECKING\b)|^(True|False|\d+)$|__main__.\s*==\s*__name__'}
condition:
  any:
    - inside: {field: condition, any: [kind: if_statement, kind: elif_clause]}
    - inside: {field: left, kind: boolean_operator}
    - {nthChild: 1, inside: {kind: assert_statement}}
when-true:
  any:
    - kind: block
    - follows: {regex: ^and$}
when-false:
  any:
    - {kind: else_clause, not: {follows: {kind: elif_clause, stopBy: end}}}
    - follows: {regex: ^or$}
# The else of the last elif is its sibling, not its child.
assertion:
  any:
    - kind: assert_statement
    - {kind: elif_clause, precedes: {kind: else_clause, matches: exits}}
block:
  any: [kind: block, kind: else_clause, kind: expression_statement]
exit:
  any:
    - any: [kind: return_statement, kind: raise_statement, kind: continue_statement, kind: break_statement]
    - kind: call
      has: {field: function, regex: '(^|\.)_?(exit|quit|abort|die|fatal|fail|fail_json|bail)$|parser\.error$'}
callee:
  inside: {kind: call, field: function}
