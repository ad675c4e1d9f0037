branch:
  any:
    - kind: if_statement
      has:
        field: condition
        has: {matches: first, pattern: $CONDITION, not: {matches: fixed}}
    - kind: assert_statement
      has: {matches: first, pattern: $CONDITION, not: {matches: fixed}}
  # Forced, a pattern's variable is in scope only in the branch that is then never taken.
  not:
    all:
      - has: {matches: condition, has: {matches: binding, stopBy: end}}
      - any:
          - not: {matches: trips-if-true}
          - has: {matches: condition, has: {kind: unary_expression, stopBy: end, has: {matches: binding, stopBy: end}}}
first:
  nthChild: {position: 1, ofRule: {not: {any: [kind: line_comment, kind: block_comment]}}}
binding:
  kind: instanceof_expression
  has: {nthChild: 3}
fixed:
  any:
    - regex: ^(true|false)$
    # Code after `a || (b = c)` may count on the assignment.
    - has:
        kind: assignment_expression
        stopBy: end
        inside: {stopBy: end, follows: {regex: '^(&&|\|\|)$'}}
condition:
  inside: {kind: if_statement, field: condition}
when-true:
  inside: {kind: if_statement, field: consequence}
when-false:
  inside: {kind: if_statement, field: alternative}
assertion: {kind: assert_statement}
block:
  any: [kind: block, kind: expression_statement]
exit:
  any:
    - any: [kind: return_statement, kind: throw_statement, kind: continue_statement, kind: break_statement]
    - kind: method_invocation
      has: {field: name, regex: ^(exit|halt|die|fail|abort)$}
callee:
  inside: {kind: method_invocation, field: name}
