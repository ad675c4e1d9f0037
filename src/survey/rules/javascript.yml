# For TypeScript too.
branch:
  any:
    - kind: if_statement
    - matches: assertion
  has:
    matches: condition
    has:
      nthChild: {position: 1, ofRule: {not: {kind: comment}}}
      pattern: $CONDITION
      not:
        any:
          - kind: spread_element
          - regex: '^(true|false|\d+)$|\brequire\.main\b|\bimport\.meta\.main\b'
condition:
  any:
    - inside: {kind: if_statement, field: condition}
    - kind: arguments
when-true:
  inside: {kind: if_statement, field: consequence}
when-false: {kind: else_clause}
assertion:
  kind: call_expression
  has: {field: function, regex: '^(assert|assert\.ok|invariant)$'}
block:
  any: [kind: statement_block, kind: else_clause, kind: expression_statement]
exit:
  any:
    - any: [kind: return_statement, kind: throw_statement, kind: continue_statement, kind: break_statement]
    - kind: call_expression
      has: {field: function, regex: '(^|\.)(exit|die|fatal|fail|bail|panic)$|^(process\.)?abort$'}
callee:
  inside: {kind: call_expression, field: function}
