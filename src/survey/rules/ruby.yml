branch:
  any:
    - matches: if
    - matches: unless
    # Only as a statement: elsewhere the value of the left side is used.
    - kind: binary
      inside: {any: [kind: program, kind: body_statement, kind: block_body, kind: then, kind: else, kind: do, kind: begin]}
      any: [precedes: {not: {kind: comment}, nthChild: n, stopBy: end}, has: {field: operator, regex: ^(and|or)$}]
  has:
    matches: condition
    pattern: $CONDITION
    not: {any: [kind: regex, kind: range, regex: '^(true|false|nil)$|\b__FILE__\s*==|==\s*__FILE__']}
if:
  any: [kind: if, kind: elsif, kind: if_modifier]
unless:
  any: [kind: unless, kind: unless_modifier]
condition:
  any:
    - inside: {field: condition, any: [matches: if, matches: unless]}
    - inside: {field: left, kind: binary}
when-true:
  any:
    - inside: {field: consequence, matches: if}
    - inside: {field: body, kind: if_modifier}
    - inside: {field: alternative, kind: unless}
    - inside: {field: right, kind: binary, has: {field: operator, regex: ^(and|&&)$}}
when-false:
  any:
    - inside: {field: alternative, matches: if}
    - inside: {field: body, kind: unless_modifier}
    - inside: {field: consequence, kind: unless}
    - inside: {field: right, kind: binary, has: {field: operator, regex: '^(or|\|\|)$'}}
assertion: {not: {regex: ""}} # there is none
block:
  any: [kind: then, kind: else, kind: parenthesized_statements]
exit:
  any:
    - any: [kind: return, kind: next, kind: break]
    - {kind: identifier, matches: exit-name}
    - {kind: call, has: {field: method, matches: exit-name}}
    - {kind: binary, has: {field: right, kind: return}}
exit-name:
  regex: ^(raise|fail|throw|exit|abort|die|halt)!?$
callee:
  inside: {kind: call, field: method}
