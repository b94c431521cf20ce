-- A JIT compiles a function many times, and in many processes. All are one function: the first.
jit_copies AS MATERIALIZED (
    SELECT symbol_id, min(symbol_id) OVER (PARTITION BY name) AS first_id
    FROM symbol_facts WHERE code = 'jit' AND kind = 'function')
