branch:
  any:
    - kind: if_statement
      not: {regex: '^if\s*(constexpr|!?\s*consteval)\b'}
    - matches: assertion
  has:
    matches: condition
    not: {has: {kind: ERROR, stopBy: end}}
    has:
      nthChild: {position: 1, ofRule: {not: {any: [kind: comment, kind: init_statement]}}}
      pattern: $CONDITION
      not:
        any:
          - kind: declaration
          # The grammar may take `T *p = f()` for a product.
          - regex: '^(true|false|\d+)$|\n\s*#|^[\w:<>]+\s*[*&]+\s*\w+\s*=[^=]'
condition:
  any: [kind: condition_clause, kind: argument_list]
when-true:
  inside: {kind: if_statement, field: consequence}
when-false: {kind: else_clause}
assertion:
  kind: call_expression
  has: {field: function, regex: ^assert$}
  not: {has: {kind: argument_list, has: {nthChild: 2}}}
block:
  any: [kind: compound_statement, kind: else_clause, kind: expression_statement]
exit:
  any:
    - any: [kind: return_statement, kind: continue_statement, kind: break_statement, kind: goto_statement]
    - any: [kind: throw_statement, kind: co_return_statement]
    - kind: call_expression
      has: {field: function, regex: '(?i)(^|_|::)(exit|abort|die|fatal|panic|usage|throw)(_errno)?$|^(fail|bail|return_\w+|goto_\w+)$|^(v?errx?|(sig)?longjmp|std::terminate)$'}
callee:
  inside: {kind: call_expression, field: function}
