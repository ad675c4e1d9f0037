branch:
  any:
    - kind: if_expression
      has:
        field: condition
        pattern: $CONDITION
        not: {any: [kind: let_condition, kind: let_chain, kind: boolean_literal]}
    # A macro's arguments are only tokens. One with no message would quote the changed condition.
    - matches: assertion
      has:
        kind: token_tree
        all:
          - has: {pattern: $$CONDITION, follows: {regex: '^\($'}, not: {regex: '^(false|let)$|^/[/*]'}}
          - has: {pattern: $$CONDITION_END, precedes: {regex: '^,$'}, not: {regex: ^//}}
        not: {regex: '::<[^>]*,'}
  not:
    inside:
      stopBy: end
      any:
        - any: [kind: mod_item, kind: function_item]
          follows: {regex: '^#\[(cfg\((all\()?test\b|([\w:]+::)?test\b)', stopBy: {not: {kind: attribute_item}}}
        # What may run in the compiler can make no system call.
        - any: [kind: const_item, kind: static_item, kind: const_block, kind: enum_variant, kind: array_type]
        - {kind: function_item, has: {kind: function_modifiers, regex: \bconst\b}}
condition:
  inside: {kind: if_expression, field: condition}
when-true:
  inside: {kind: if_expression, field: consequence}
when-false: {kind: else_clause}
assertion:
  kind: macro_invocation
  has: {field: macro, regex: '^(anyhow::|eyre::)?(assert|ensure)$'}
block:
  any: [kind: block, kind: else_clause, kind: expression_statement]
exit:
  any:
    - any: [kind: return_expression, kind: continue_expression, kind: break_expression]
    - kind: macro_invocation
      has: {field: macro, regex: '(^|::)(panic|\w*bail\w*|err|throw|unreachable|unimplemented|todo|die|fatal|abort)$'}
    - kind: call_expression
      has: {field: function, regex: '(^|::)(exit|abort|die|fatal)$'}
    - {kind: try_expression, regex: ^Err\(}
    # As the value of a block.
    - {kind: call_expression, regex: ^Err\(, inside: {kind: block}}
callee:
  inside: {kind: call_expression, field: function}
