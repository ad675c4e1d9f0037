branch:
  kind: if_statement
  has: {field: condition, pattern: $CONDITION, not: {regex: ^(true|false)$}}
condition:
  inside: {kind: if_statement, field: condition}
when-true:
  inside: {kind: if_statement, field: consequence}
when-false:
  inside: {kind: if_statement, field: alternative}
assertion: {not: {regex: ""}} # there is none
block:
  any: [kind: block, kind: statement_list, kind: expression_statement]
exit:
  any:
    - any: [kind: return_statement, kind: continue_statement, kind: break_statement, kind: goto_statement]
    - kind: call_expression
      has: {field: function, regex: '(?i)(^|\.)(panic|fatal|exit|goexit|die|abort)(f|ln)?$'}
callee:
  inside: {kind: call_expression, field: function}
