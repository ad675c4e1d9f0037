branch:
  any:
    - kind: if_statement
    - matches: assertion
  has:
    matches: condition
    not: {has: {kind: ERROR, stopBy: end}}
    has:
      nthChild: {position: 1, ofRule: {not: {kind: comment}}}
      pattern: $CONDITION
      not: {regex: '^(true|false|\d+)$|\n\s*#'}
condition:
  any:
    - inside: {kind: if_statement, field: condition}
    - kind: argument_list
when-true:
  inside: {kind: if_statement, field: consequence}
when-false: {kind: else_clause}
assertion:
  kind: call_expression
  has: {field: function, regex: ^assert$}
block:
  any: [kind: compound_statement, kind: else_clause, kind: expression_statement]
exit:
  any:
    - any: [kind: return_statement, kind: continue_statement, kind: break_statement, kind: goto_statement]
    - kind: call_expression
      has: {field: function, regex: '(?i)(^|_)(exit|abort|die|fatal|panic|usage)(_errno)?$|^(fail|bail|return_\w+|goto_\w+)$|^(v?errx?|(sig)?longjmp)$'}
callee:
  inside: {kind: call_expression, field: function}
