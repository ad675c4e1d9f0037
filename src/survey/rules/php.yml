branch:
  any:
    - any: [kind: if_statement, kind: else_if_clause]
      has:
        field: condition
        has:
          nthChild: {position: 1, ofRule: {not: {kind: comment}}}
          pattern: $CONDITION
          not: {regex: '(?i)^(true|false|\d+)$'}
    - kind: binary_expression
      inside: {kind: expression_statement}
      has: {field: left, pattern: $CONDITION}
condition:
  any:
    - inside: {field: condition, any: [kind: if_statement, kind: else_if_clause]}
    - inside: {field: left, kind: binary_expression}
when-true:
  any:
    - inside: {field: body, any: [kind: if_statement, kind: else_if_clause]}
    - follows: {regex: (?i)^(and|&&)$}
when-false:
  any:
    - {kind: else_clause, not: {follows: {kind: else_if_clause, stopBy: end}}}
    - follows: {regex: '(?i)^(or|\|\|)$'}
# The else of the last elseif is its sibling, not its child.
assertion: {kind: else_if_clause, precedes: {kind: else_clause, matches: exits}}
block:
  any: [kind: compound_statement, kind: colon_block, kind: else_clause, kind: expression_statement]
exit:
  any:
    - any: [kind: return_statement, kind: continue_statement, kind: break_statement, kind: goto_statement]
    - any: [kind: throw_expression, kind: exit_statement]
    - {kind: name, regex: (?i)^(die|exit)$}
    - kind: function_call_expression
      has: {field: function, regex: '(?i)^\\?(die|exit|abort|wp_die)$'}
callee:
  any:
    - inside: {kind: function_call_expression, field: function}
    - inside: {field: name, any: [kind: member_call_expression, kind: scoped_call_expression]}
